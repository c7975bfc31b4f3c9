// Kafka's metrics, under the names that operators alert on. A rate is kept as the count since the
// broker started, which is the Count attribute of Kafka's meter.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

namespace brokerlab {

struct Metrics {
  // Counted as things happen.
  std::int64_t isr_shrinks = 0, isr_expands = 0, failed_isr_updates = 0, unclean_elections = 0,
               session_expiries = 0, produce_requests = 0, failed_produce_requests = 0,
               messages_in = 0, bytes_in = 0, bytes_out = 0, replication_bytes_in = 0,
               replication_bytes_out = 0;
  // Read off the state when they are wanted.
  std::int64_t broker_state = 0, under_replicated = 0, under_min_isr = 0, at_min_isr = 0,
               reassigning = 0, leaders = 0, partitions = 0, max_lag = 0, purgatory_size = 0,
               active_controller = 0, offline_partitions = 0, preferred_imbalance = 0,
               active_brokers = 0, global_topics = 0, global_partitions = 0, topics_to_delete = 0,
               controller_queue = 0, controller_events = 0;
};

struct MetricInfo {
  std::string_view bean;  // With the name it makes Kafka's MBean: BEAN,name=NAME.
  std::string_view name;
  std::int64_t Metrics::*value;
  std::string_view meaning;

  [[nodiscard]] bool is_counter() const { return name.ends_with("PerSec"); }
};

[[nodiscard]] std::span<const MetricInfo> metric_infos();

}  // namespace brokerlab
