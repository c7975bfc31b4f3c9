// The settings that brokers and topics have, under Kafka's names and with Kafka's defaults.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "brokerd/config/cluster_mode.h"

namespace brokerlab {

struct ConfigKey {
  // With the numbers that DescribeConfigs gives them.
  enum class Type : std::int8_t {
    kBoolean = 1,
    kString = 2,
    kInt = 3,
    kShort = 4,
    kLong = 5,
    kDouble = 6,
    kList = 7
  };

  // What a value must be, beyond its type.
  enum class Form : std::int8_t {
    kPlain,
    kAnyCase,     // One of the choices, in capitals or not.
    kOrMinusOne,  // Within the range, or -1.
    kUpToOne,     // These two are decimals from 0.
    kUpToHalf,
    kNotEmpty,
    kVersion,
    kClassName,
    kClassNames,
    kReplicas,
    kAddresses,
    kVoters,
    kHostLimits,
    kListeners,
    kProtocolMap
  };

  std::string_view name;        // In server.properties. Empty if only topics have it.
  std::string_view topic_name;  // As a topic's override. Empty if topics do not have it.
  Type type = Type::kString;
  std::string_view default_value;
  std::int64_t min = INT64_MIN;  // These two are for whole numbers.
  std::int64_t max = INT64_MAX;
  std::optional<std::int64_t> topic_min;  // If Kafka is stricter with a topic.
  // Kafka accepts many numbers that make no sense. A number below this one is replaced by it.
  std::int64_t floor = INT64_MIN;
  std::string_view choices;  // For strings and lists, with commas between. Empty allows any.
  Form form = Form::kPlain;
  bool dynamic = false;  // It can be changed on a running broker.
  bool implied = false;  // Kafka has no default for it, and `default_value` is what follows.

  [[nodiscard]] bool is_unset_by_default() const { return implied || default_value.empty(); }
};

// Kafka 4 wants segments of at least 1 MiB, unless a topic has this setting, which is meant for
// tests.
inline constexpr const char* kSmallSegmentKey = "internal.segment.bytes";

[[nodiscard]] const ConfigKey* find_key(std::span<const ConfigKey> keys,
                                        std::string_view ConfigKey::*column, std::string_view name);

// The keys that have an effect here.
[[nodiscard]] std::span<const ConfigKey> config_keys(ClusterMode mode = ClusterMode::kZooKeeper);
[[nodiscard]] const ConfigKey* find_broker_key(std::string_view name,
                                               ClusterMode mode = ClusterMode::kZooKeeper);
[[nodiscard]] const ConfigKey* find_topic_key(std::string_view name,
                                              ClusterMode mode = ClusterMode::kZooKeeper);

// Keys that Kafka knows and Brokerlab accepts, but that change nothing here.
[[nodiscard]] bool is_inert_broker_key(std::string_view name,
                                       ClusterMode mode = ClusterMode::kZooKeeper);
[[nodiscard]] bool is_inert_topic_key(std::string_view name,
                                      ClusterMode mode = ClusterMode::kZooKeeper);

// With an effect or without.
[[nodiscard]] const ConfigKey* find_any_broker_key(std::string_view name,
                                                   ClusterMode mode = ClusterMode::kZooKeeper);
[[nodiscard]] const ConfigKey* find_any_topic_key(std::string_view name,
                                                  ClusterMode mode = ClusterMode::kZooKeeper);

// For a key that an older Kafka had: a sentence that says so, and what replaced it.
[[nodiscard]] std::optional<std::string> describe_removed_key(
    std::string_view name, ClusterMode mode = ClusterMode::kZooKeeper);
// Whether Kafka 3.9 has this key, of a broker or of a topic, and Kafka 4.4 does not.
[[nodiscard]] bool is_gone_with_kraft(std::string_view name);
// The broker's key that an unknown name is probably a mistake for.
[[nodiscard]] std::optional<std::string> guess_broker_key(
    std::string_view name, ClusterMode mode = ClusterMode::kZooKeeper);
// True for listener.name.NAME.KEY, which gives KEY a value for one listener.
[[nodiscard]] inline bool is_key_of_one_listener(std::string_view name) {
  return name.starts_with("listener.name.");
}

// What is wrong with a setting and how to correct it, or nothing if it is good.
[[nodiscard]] std::optional<std::string> check_broker_setting(
    std::string_view name, std::string_view value, ClusterMode mode = ClusterMode::kZooKeeper);
[[nodiscard]] std::optional<std::string> check_topic_setting(
    std::string_view name, std::string_view value, ClusterMode mode = ClusterMode::kZooKeeper);

}  // namespace brokerlab
