// The value of each setting on one broker. As in Kafka, the first of these that has one wins: the
// topic's override, this broker's dynamic value, all brokers' dynamic default, server.properties,
// and the built-in default.
#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/time.h"
#include "brokerd/config/config_keys.h"
#include "brokerd/config/properties.h"
#include "brokerd/config/throttled_replicas.h"
#include "brokerd/wire/configs.h"

namespace brokerlab {

// Worked out in advance, since every append reads it.
struct TopicConfig {
  std::int64_t min_isr = 1;
  bool unclean_election = false;
  std::int64_t batch_bytes_max = 0;
  std::int64_t segment_bytes = 0;
  std::int64_t index_interval_bytes = 0;
  std::int64_t flush_messages = 0;
  Duration flush_interval{};
  bool log_append_time = false;
  bool deletes = true;  // These two are cleanup.policy.
  bool compacts = false;
  std::string compression = "producer";
  std::int64_t timestamp_ahead_max_ms = INT64_MAX;
  std::int64_t timestamp_behind_max_ms = INT64_MAX;
  std::int64_t segment_ms = INT64_MAX;
  std::int64_t retention_ms = -1;  // Here and below, less than 0 is no limit.
  std::int64_t retention_bytes = -1;
  std::int64_t tombstone_retention_ms = 0;
  std::int64_t compaction_lag_min_ms = 0;
  std::int64_t compaction_lag_max_ms = INT64_MAX;
  double dirty_ratio_min = 0;
  ThrottledReplicas throttled_leaders;
  ThrottledReplicas throttled_followers;
};

// Longer spans are cut to this, so that adding one to an instant cannot overflow.
inline constexpr Duration kForever = std::chrono::hours{24 * 365 * 100};

// Some settings can be given under several names, as a span can in several units. This adds each
// under the name by which it is read, unless it has been given under that.
[[nodiscard]] Properties with_synonyms(Properties settings);

class Settings {
 public:
  struct Value {
    std::string_view name;
    std::string_view text;
    wire::ConfigSource source;
  };

  explicit Settings(Properties from_file);

  [[nodiscard]] ClusterMode mode() const { return mode_; }

  // By the broker's name for the setting, which must be in config_keys(mode()).
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] std::int32_t integer(std::string_view name) const;
  [[nodiscard]] Duration milliseconds(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  // The pause between the turns of a periodic task. As in Kafka, with 0 or less it does not repeat.
  [[nodiscard]] Duration period(std::string_view name) const;

  // The winning value of each setting that has been given to the broker.
  [[nodiscard]] Properties given() const { return given_with(true, of_this_broker_); }
  // The same, if these were the dynamic values of this broker, or else of all brokers.
  [[nodiscard]] Properties given_with(bool of_this_broker, const Properties& dynamic) const;

  // The reference always stays valid, and follows later changes.
  [[nodiscard]] const TopicConfig& topic(const std::string& name);
  // Every value that the key has for a topic, or for the broker if `topic` is empty. Winner first.
  [[nodiscard]] std::vector<Value> values(const ConfigKey& key, const std::string& topic) const;

  [[nodiscard]] const Properties& topic_overrides(const std::string& name) const;
  void set_topic_overrides(const std::string& name, Properties overrides);
  // True if anything changed.
  bool set_dynamic(Properties of_this_broker, Properties of_all_brokers);

 private:
  struct Topic {
    Properties overrides;
    TopicConfig config;
  };
  [[nodiscard]] TopicConfig resolve(const std::string& topic) const;

  ClusterMode mode_;
  Properties from_file_;
  Properties of_all_brokers_;
  Properties of_this_broker_;
  std::map<std::string, Topic> topics_;
};

}  // namespace brokerlab
