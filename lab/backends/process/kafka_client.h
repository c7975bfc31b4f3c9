// A librdkafka handle for one topic, tuned to the lab's timing, that remembers the errors it met.
// librdkafka retries in silence and at last reports only a timeout; a class needs to see why.
#pragma once
#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "brokerd/wire/error.h"
#include "lab/backends/process/migration_gate.h"
#include "lab/backends/process/socket.h"
#include "lab/cluster/workload.h"

namespace brokerlab::lab {

// Kafka's error for one of librdkafka's, some of which never came from a broker.
[[nodiscard]] Error kafka_error(rd_kafka_resp_err_t code);

class KafkaClient {
 public:
  using OnDelivery = std::function<void(const rd_kafka_message_t&)>;

  // `settings` are librdkafka's, on top of the common ones. With `on_delivery` it is a producer.
  KafkaClient(const Context& context, const ClientOptions& options, const Properties& settings,
              OnDelivery on_delivery);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  [[nodiscard]] rd_kafka_t* handle() const { return handle_; }
  [[nodiscard]] rd_kafka_topic_t* topic() const { return topic_; }

  // Asks who leads, without waiting. librdkafka itself would do so only once a second.
  void refresh_metadata();

  void note(const ClientError& trouble);
  // The errors that brokers have returned.
  [[nodiscard]] std::vector<ClientError> troubles() const;
  // The last such error for a partition. `forget_error` clears it.
  [[nodiscard]] Error last_error(std::int32_t partition) const;
  void forget_error(std::int32_t partition);
  // Those errors, and also the reasons why we cannot reach the leaders of these partitions.
  [[nodiscard]] std::vector<ClientError> diagnose(const Snapshot& cluster,
                                                  const std::set<std::int32_t>& partitions);

 private:
  void configure(rd_kafka_conf_t* conf, const Properties& settings);
  void read_debug_line(std::string_view facility, std::string_view line);
  [[nodiscard]] ClientError connection_trouble(const BrokerStatus& broker) const;

  ClientOptions options_;
  PortGuard port_guard_;
  OnDelivery on_delivery_;
  rd_kafka_t* handle_ = nullptr;
  rd_kafka_topic_t* topic_ = nullptr;
  Duration refreshed_at_{};
  MigrationGate migration_gate_;

  mutable std::mutex mutex_;  // librdkafka logs from its own threads. It guards all that follows.
  std::set<ClientError> troubles_;
  std::map<std::int32_t, Error> last_errors_;
  // The last error of each connection, by address.
  std::map<std::string, std::string> broken_links_;
};

}  // namespace brokerlab::lab
