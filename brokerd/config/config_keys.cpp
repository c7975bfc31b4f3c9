#include "brokerd/config/config_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/config/throttled_replicas.h"

namespace brokerlab {
namespace {

using Type = ConfigKey::Type;
constexpr std::string_view kNever = "9223372036854775807";

constexpr ConfigKey text_key(std::string_view name, std::string_view value = "") {
  return {.name = name, .type = Type::kString, .default_value = value};
}
constexpr ConfigKey flag_key(std::string_view name, std::string_view value) {
  return {.name = name, .type = Type::kBoolean, .default_value = value};
}
constexpr ConfigKey int_key(std::string_view name, std::string_view value, std::int64_t min) {
  return {.name = name, .type = Type::kInt, .default_value = value, .min = min};
}
constexpr ConfigKey long_key(std::string_view name, std::string_view value, std::int64_t min) {
  return {.name = name, .type = Type::kLong, .default_value = value, .min = min};
}
constexpr ConfigKey list_key(std::string_view name, std::string_view value) {
  return {.name = name, .type = Type::kList, .default_value = value};
}
constexpr ConfigKey while_running(ConfigKey key) {
  key.dynamic = true;
  return key;
}
constexpr ConfigKey implied(ConfigKey key) {
  key.implied = true;
  return key;
}
// A broker's default for something that each topic may override.
constexpr ConfigKey per_topic(std::string_view topic_name, ConfigKey key,
                              std::string_view choices = "") {
  key.topic_name = topic_name;
  key.choices = choices;
  return while_running(key);
}

constexpr ConfigKey kConfigKeys[] = {
    // Who and where.
    int_key("broker.id", "-1", -1),
    flag_key("broker.id.generation.enable", "true"),
    int_key("reserved.broker.max.id", "1000", 0),
    text_key("broker.rack"),
    text_key("listeners", "PLAINTEXT://127.0.0.1:9092"),
    text_key("advertised.listeners"),
    text_key("log.dir"),
    text_key("log.dirs"),
    text_key("zookeeper.connect"),
    int_key("zookeeper.session.timeout.ms", "18000", 100),

    // Connections.
    int_key("socket.request.max.bytes", "104857600", 1),
    int_key("fetch.max.bytes", "57671680", 1024),
    long_key("connections.max.idle.ms", "600000", 1),
    int_key("request.timeout.ms", "30000", 1),
    int_key("controller.socket.timeout.ms", "30000", 1),

    // Replication.
    long_key("replica.lag.time.max.ms", "30000", 2),
    int_key("replica.socket.timeout.ms", "30000", 1),
    int_key("replica.fetch.wait.max.ms", "500", 0),
    int_key("replica.fetch.backoff.ms", "1000", 0),
    int_key("replica.fetch.min.bytes", "1", 0),
    int_key("replica.fetch.max.bytes", "1048576", 0),
    int_key("replica.fetch.response.max.bytes", "10485760", 0),
    long_key("replica.high.watermark.checkpoint.interval.ms", "5000", 1),
    per_topic("min.insync.replicas", int_key("min.insync.replicas", "1", 1)),
    while_running(long_key("leader.replication.throttled.rate", kNever, 1)),
    while_running(long_key("follower.replication.throttled.rate", kNever, 1)),
    per_topic("leader.replication.throttled.replicas", list_key("", "")),
    per_topic("follower.replication.throttled.replicas", list_key("", "")),

    // The controller.
    per_topic("unclean.leader.election.enable",
              flag_key("unclean.leader.election.enable", "false")),
    // Kafka reads this one only at start.
    while_running(flag_key("auto.leader.rebalance.enable", "true")),
    long_key("leader.imbalance.check.interval.seconds", "300", 1),
    int_key("leader.imbalance.per.broker.percentage", "10", 0),
    flag_key("controlled.shutdown.enable", "true"),
    int_key("controlled.shutdown.max.retries", "3", 0),
    long_key("controlled.shutdown.retry.backoff.ms", "5000", 0),

    // Topics and logs.
    int_key("num.partitions", "1", 1),
    int_key("default.replication.factor", "1", 1),
    flag_key("auto.create.topics.enable", "true"),
    flag_key("delete.topic.enable", "true"),
    int_key("producer.id.expiration.ms", "86400000", 1),
    int_key("producer.id.expiration.check.interval.ms", "600000", 1),
    per_topic("max.message.bytes", int_key("message.max.bytes", "1048588", 0)),
    per_topic("segment.bytes", int_key("log.segment.bytes", "1073741824", 14)),
    per_topic("index.interval.bytes", int_key("log.index.interval.bytes", "4096", 0)),
    per_topic("flush.messages", long_key("log.flush.interval.messages", kNever, 1)),
    per_topic("flush.ms", implied(long_key("log.flush.interval.ms", kNever, 0))),
    per_topic("message.timestamp.type", text_key("log.message.timestamp.type", "CreateTime"),
              "CreateTime,LogAppendTime"),

    // Retention and compaction.
    per_topic("cleanup.policy", list_key("log.cleanup.policy", "delete"), "delete,compact"),
    per_topic("segment.ms", implied(long_key("log.roll.ms", "604800000", 1))),
    per_topic("retention.ms", implied(long_key("log.retention.ms", "604800000", -1))),
    per_topic("retention.bytes", long_key("log.retention.bytes", "-1", -1)),
    per_topic("delete.retention.ms", long_key("log.cleaner.delete.retention.ms", "86400000", 0)),
    per_topic("min.compaction.lag.ms", long_key("log.cleaner.min.compaction.lag.ms", "0", 0)),
    per_topic(
        "min.cleanable.dirty.ratio",
        {.name = "log.cleaner.min.cleanable.ratio", .type = Type::kDouble, .default_value = "0.5"}),
    int_key("log.roll.hours", "168", 1),
    int_key("log.retention.hours", "168", -1),
    implied(int_key("log.retention.minutes", "10080", -1)),
    long_key("log.retention.check.interval.ms", "300000", 1),
    flag_key("log.cleaner.enable", "true"),
    long_key("log.cleaner.backoff.ms", "15000", 1),

    // Consumer groups.
    int_key("group.initial.rebalance.delay.ms", "3000", 0),
    int_key("group.min.session.timeout.ms", "6000", 0),
    int_key("group.max.session.timeout.ms", "1800000", 0),
    int_key("group.max.size", "2147483647", 1),
    int_key("offset.metadata.max.bytes", "4096", 0),
    int_key("offsets.commit.timeout.ms", "5000", 1),
    int_key("offsets.retention.minutes", "10080", 1),
    long_key("offsets.retention.check.interval.ms", "600000", 1),
    int_key("offsets.topic.num.partitions", "50", 1),
    {.name = "offsets.topic.replication.factor",
     .type = Type::kShort,
     .default_value = "3",
     .min = 1},
    int_key("offsets.topic.segment.bytes", "104857600", 14),

    // Not Kafka 3.9.
    flag_key("lab.history.drop.idle.followers", "false"),
    flag_key("lab.history.commit.below.min.isr", "false"),
    flag_key("lab.history.truncate.to.high.watermark", "false"),
    flag_key("lab.reachability.check", "false"),
    flag_key("lab.fetch.sessions.always", "false"),
};

const ConfigKey* find_key(std::string_view ConfigKey::*column, std::string_view name) {
  for (const ConfigKey& key : kConfigKeys) {
    if (!name.empty() && key.*column == name) return &key;
  }
  return nullptr;
}

bool is_choice(const ConfigKey& key, std::string_view value) {
  if (key.choices.empty()) return true;
  const std::string wanted = lower_case(trim(value));
  return std::ranges::any_of(split(key.choices, ','),
                             [&](std::string_view choice) { return lower_case(choice) == wanted; });
}

// What the value should have been, if it is not.
std::optional<std::string> expectation_missed(const ConfigKey& key, std::string_view value) {
  if (key.type == Type::kBoolean) {
    const std::string word = lower_case(trim(value));
    if (word != "true" && word != "false") return "true or false";
  } else if (key.type == Type::kShort || key.type == Type::kInt || key.type == Type::kLong) {
    const std::int64_t max = key.type == Type::kShort ? INT16_MAX
                             : key.type == Type::kInt ? INT32_MAX
                                                      : INT64_MAX;
    const auto number = parse_integer(trim(value));
    if (!number || *number < key.min || *number > max) {
      return fmt::format("a whole number from {} to {}", key.min, max);
    }
  } else if (key.type == Type::kDouble) {
    const double ratio = parse_decimal(trim(value)).value_or(-1);
    if (!(ratio >= 0 && ratio <= 1)) return "a number from 0 to 1";
  } else if (key.topic_name.ends_with(".throttled.replicas")) {
    if (!parse_throttled_replicas(value)) return "* or a list of PARTITION:BROKER";
  } else if (key.type == Type::kList) {
    for (const std::string_view item : split(value, ',')) {
      if (!is_choice(key, item)) return fmt::format("one or more of {}", key.choices);
    }
  } else if (!is_choice(key, value)) {
    return fmt::format("one of {}", key.choices);
  }
  return std::nullopt;
}

std::optional<std::string> check_setting(std::string_view ConfigKey::*column,
                                         std::string_view owner, std::string_view name,
                                         std::string_view value) {
  if (const ConfigKey* key = find_key(column, name)) {
    const auto expected = expectation_missed(*key, value);
    if (!expected) return std::nullopt;
    return fmt::format("{} must be {}, not '{}'.", name, *expected, printable(value));
  }
  std::vector<std::string> names;
  std::optional<std::string> meant;
  for (const ConfigKey& key : kConfigKeys) {
    if ((key.*column).empty()) continue;
    names.emplace_back(key.*column);
    // Brokers and topics have different names for some settings.
    if (!name.empty() && (key.name == name || key.topic_name == name)) meant = key.*column;
  }
  if (!meant) meant = closest(name, names);
  return fmt::format("{} is not a setting of {}. {}", printable(name), owner,
                     meant ? "Did you mean " + *meant + "?" : "docs/settings.md lists them.");
}

}  // namespace

std::span<const ConfigKey> config_keys() { return kConfigKeys; }

const ConfigKey* find_broker_key(std::string_view name) { return find_key(&ConfigKey::name, name); }

const ConfigKey* find_topic_key(std::string_view name) {
  return find_key(&ConfigKey::topic_name, name);
}

std::optional<std::string> check_broker_setting(std::string_view name, std::string_view value) {
  if (is_inert_broker_key(name)) return std::nullopt;
  return check_setting(&ConfigKey::name, "a broker", name, value);
}

std::optional<std::string> check_topic_setting(std::string_view name, std::string_view value) {
  if (is_inert_topic_key(name)) return std::nullopt;
  return check_setting(&ConfigKey::topic_name, "a topic", name, value);
}

}  // namespace brokerlab
