#include "brokerd/config/config_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {
namespace {

using Form = ConfigKey::Form;
using Type = ConfigKey::Type;
constexpr std::string_view kNever = "9223372036854775807";

constexpr ConfigKey text_key(std::string_view name, std::string_view value = "") {
  return {.name = name, .type = Type::kString, .default_value = value};
}
constexpr ConfigKey flag_key(std::string_view name, std::string_view value) {
  return {.name = name, .type = Type::kBoolean, .default_value = value};
}
constexpr ConfigKey int_key(std::string_view name, std::string_view value,
                            std::int64_t min = INT64_MIN) {
  return {.name = name, .type = Type::kInt, .default_value = value, .min = min};
}
constexpr ConfigKey long_key(std::string_view name, std::string_view value,
                             std::int64_t min = INT64_MIN) {
  return {.name = name, .type = Type::kLong, .default_value = value, .min = min};
}
constexpr ConfigKey list_key(std::string_view name, std::string_view value) {
  return {.name = name, .type = Type::kList, .default_value = value};
}
constexpr ConfigKey floored(std::int64_t floor, ConfigKey key) {
  key.floor = floor;
  return key;
}
constexpr ConfigKey in_form(Form form, ConfigKey key) {
  key.form = form;
  return key;
}
constexpr ConfigKey for_a_topic_from(std::int64_t min, ConfigKey key) {
  key.topic_min = min;
  return key;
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

constexpr ConfigKey kReplicaList{.type = Type::kList, .form = Form::kReplicas};

constexpr ConfigKey kConfigKeys[] = {
    // Who and where.
    int_key("broker.id", "-1", -1),
    flag_key("broker.id.generation.enable", "true"),
    int_key("reserved.broker.max.id", "1000", 0),
    text_key("broker.rack"),
    in_form(Form::kListeners, text_key("listeners", "PLAINTEXT://127.0.0.1:9092")),
    in_form(Form::kListeners, text_key("advertised.listeners")),
    text_key("inter.broker.listener.name"),
    text_key("control.plane.listener.name"),
    {.name = "security.inter.broker.protocol",
     .default_value = "PLAINTEXT",
     .choices = "PLAINTEXT,SSL,SASL_PLAINTEXT,SASL_SSL"},
    // A change is accepted as on Kafka, but it matters only for new listeners.
    while_running(in_form(
        Form::kProtocolMap,
        text_key("listener.security.protocol.map",
                 "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT"))),
    text_key("log.dir"),
    text_key("log.dirs"),
    text_key("zookeeper.connect"),
    // A lab counts its time in this and in the lag limit, so it refuses what Kafka lets pass.
    int_key("zookeeper.session.timeout.ms", "18000", 100),
    implied(int_key("zookeeper.connection.timeout.ms", "18000")),

    // Connections.
    int_key("socket.request.max.bytes", "104857600", 1),
    int_key("fetch.max.bytes", "57671680", 1024),
    long_key("connections.max.idle.ms", "600000"),
    floored(1, int_key("request.timeout.ms", "30000")),
    floored(1, int_key("controller.socket.timeout.ms", "30000")),

    // Replication.
    long_key("replica.lag.time.max.ms", "30000", 2),
    floored(1, int_key("replica.socket.timeout.ms", "30000")),
    floored(0, int_key("replica.fetch.wait.max.ms", "500")),
    int_key("replica.fetch.backoff.ms", "1000", 0),
    floored(0, int_key("replica.fetch.min.bytes", "1")),
    int_key("replica.fetch.max.bytes", "1048576", 0),
    int_key("replica.fetch.response.max.bytes", "10485760", 0),
    text_key("replica.selector.class"),
    long_key("replica.high.watermark.checkpoint.interval.ms", "5000"),
    per_topic("min.insync.replicas", int_key("min.insync.replicas", "1", 1)),
    while_running(floored(1, long_key("leader.replication.throttled.rate", kNever, 0))),
    while_running(floored(1, long_key("follower.replication.throttled.rate", kNever, 0))),
    per_topic("leader.replication.throttled.replicas", kReplicaList),
    per_topic("follower.replication.throttled.replicas", kReplicaList),

    // The controller.
    per_topic("unclean.leader.election.enable",
              flag_key("unclean.leader.election.enable", "false")),
    // Kafka reads this one only at start.
    while_running(flag_key("auto.leader.rebalance.enable", "true")),
    long_key("leader.imbalance.check.interval.seconds", "300", 1),
    floored(0, int_key("leader.imbalance.per.broker.percentage", "10")),
    flag_key("controlled.shutdown.enable", "true"),
    floored(0, int_key("controlled.shutdown.max.retries", "3")),
    floored(0, long_key("controlled.shutdown.retry.backoff.ms", "5000")),

    // Topics and logs.
    int_key("num.partitions", "1", 1),
    int_key("default.replication.factor", "1"),
    flag_key("auto.create.topics.enable", "true"),
    flag_key("delete.topic.enable", "true"),
    while_running(int_key("producer.id.expiration.ms", "86400000", 1)),
    int_key("producer.id.expiration.check.interval.ms", "600000", 1),
    per_topic("max.message.bytes", int_key("message.max.bytes", "1048588", 0)),
    per_topic("segment.bytes", int_key("log.segment.bytes", "1073741824", 14)),
    per_topic("index.interval.bytes", int_key("log.index.interval.bytes", "4096", 0)),
    per_topic("flush.messages", long_key("log.flush.interval.messages", kNever, 1)),
    per_topic("flush.ms", for_a_topic_from(0, implied(long_key("log.flush.interval.ms", kNever)))),
    long_key("log.flush.scheduler.interval.ms", kNever),
    long_key("log.initial.task.delay.ms", "30000", 0),
    per_topic("message.timestamp.type", text_key("log.message.timestamp.type", "CreateTime"),
              "CreateTime,LogAppendTime"),
    per_topic("message.timestamp.after.max.ms",
              long_key("log.message.timestamp.after.max.ms", kNever, 0)),
    per_topic("message.timestamp.before.max.ms",
              long_key("log.message.timestamp.before.max.ms", kNever, 0)),
    per_topic("message.timestamp.difference.max.ms",
              long_key("log.message.timestamp.difference.max.ms", kNever, 0)),
    per_topic("compression.type", text_key("compression.type", "producer"),
              "uncompressed,zstd,lz4,snappy,gzip,producer"),

    // Retention and compaction.
    per_topic("cleanup.policy", list_key("log.cleanup.policy", "delete"), "delete,compact"),
    per_topic("segment.ms", implied(long_key("log.roll.ms", "604800000", 1))),
    per_topic("retention.ms",
              for_a_topic_from(-1, implied(long_key("log.retention.ms", "604800000")))),
    per_topic("retention.bytes", long_key("log.retention.bytes", "-1")),
    per_topic("delete.retention.ms", long_key("log.cleaner.delete.retention.ms", "86400000", 0)),
    per_topic("min.compaction.lag.ms", long_key("log.cleaner.min.compaction.lag.ms", "0", 0)),
    per_topic("max.compaction.lag.ms", long_key("log.cleaner.max.compaction.lag.ms", kNever, 1)),
    per_topic("min.cleanable.dirty.ratio", {.name = "log.cleaner.min.cleanable.ratio",
                                            .type = Type::kDouble,
                                            .default_value = "0.5",
                                            .form = Form::kUpToOne}),
    int_key("log.roll.hours", "168", 1),
    int_key("log.retention.hours", "168"),
    implied(int_key("log.retention.minutes", "10080")),
    long_key("log.retention.check.interval.ms", "300000", 1),
    flag_key("log.cleaner.enable", "true"),
    while_running(floored(1, long_key("log.cleaner.backoff.ms", "15000", 0))),

    // Consumer groups.
    floored(0, int_key("group.initial.rebalance.delay.ms", "3000")),
    int_key("group.min.session.timeout.ms", "6000"),
    int_key("group.max.session.timeout.ms", "1800000"),
    int_key("group.max.size", "2147483647", 1),
    int_key("offset.metadata.max.bytes", "4096"),
    int_key("offsets.commit.timeout.ms", "5000", 1),
    int_key("offsets.retention.minutes", "10080", 1),
    long_key("offsets.retention.check.interval.ms", "600000", 1),
    int_key("offsets.topic.num.partitions", "50", 1),
    {.name = "offsets.topic.replication.factor",
     .type = Type::kShort,
     .default_value = "3",
     .min = 1},
    floored(14, int_key("offsets.topic.segment.bytes", "104857600", 1)),

    // Transactions.
    int_key("transaction.max.timeout.ms", "900000", 1),
    int_key("transaction.abort.timed.out.transaction.cleanup.interval.ms", "10000", 1),
    int_key("transactional.id.expiration.ms", "604800000", 1),
    int_key("transaction.remove.expired.transaction.cleanup.interval.ms", "3600000", 1),
    while_running(flag_key("transaction.partition.verification.enable", "true")),
    int_key("transaction.state.log.num.partitions", "50", 1),
    {.name = "transaction.state.log.replication.factor",
     .type = Type::kShort,
     .default_value = "3",
     .min = 1},
    int_key("transaction.state.log.min.isr", "2", 1),
    floored(14, int_key("transaction.state.log.segment.bytes", "104857600", 1)),

    // Not Kafka 3.9.
    flag_key("lab.history.drop.idle.followers", "false"),
    flag_key("lab.history.commit.below.min.isr", "false"),
    flag_key("lab.history.truncate.to.high.watermark", "false"),
    flag_key("lab.reachability.check", "false"),
    flag_key("lab.fetch.sessions.always", "false"),
    int_key("lab.registry.tick.ms", "3000", 0),  // On Kafka, this is a setting of ZooKeeper.
};

// What KRaft mode adds to the table above, or has differently.
constexpr ConfigKey kKraftKeys[] = {
    // Who and where.
    {.name = "process.roles", .type = Type::kList, .choices = "broker,controller"},
    implied(int_key("node.id", "-1", 0)),
    list_key("controller.listener.names", ""),
    in_form(Form::kVoters, list_key("controller.quorum.voters", "")),
    in_form(Form::kAddresses, list_key("controller.quorum.bootstrap.servers", "")),

    // A broker's session. A lab counts its time in the first, as it does in ZooKeeper's.
    int_key("broker.session.timeout.ms", "9000", 100),
    floored(1, int_key("broker.heartbeat.interval.ms", "2000")),
    floored(1, int_key("initial.broker.registration.timeout.ms", "60000")),

    // The quorum and its log.
    floored(4, int_key("controller.quorum.fetch.timeout.ms", "2000", 0)),
    floored(1, int_key("controller.quorum.election.timeout.ms", "1000", 0)),
    floored(1, int_key("controller.quorum.request.timeout.ms", "2000", 0)),
    floored(1, int_key("controller.quorum.retry.backoff.ms", "20", 0)),
    int_key("metadata.max.idle.interval.ms", "500", 0),
    long_key("metadata.log.max.record.bytes.between.snapshots", "20971520", 1),
    long_key("metadata.log.max.snapshot.interval.ms", "3600000", 0),
    // Kafka's segments have 1 GiB, and it also begins a new one each week.
    int_key("metadata.log.segment.bytes", "8388608", 8 << 20),
    implied(floored(1, int_key("internal.metadata.log.segment.bytes", "8388608"))),
    // Kafka keeps 100 MiB. That is a week of no-ops, on each node of a lab.
    long_key("metadata.max.retention.bytes", "4194304"),
    long_key("unclean.leader.election.interval.ms", "300000", 1),

    // Topics and logs.
    per_topic("segment.bytes", int_key("log.segment.bytes", "1073741824", 1 << 20)),
    per_topic(kSmallSegmentKey, int_key("", "", 14)),
    per_topic("message.timestamp.after.max.ms",
              long_key("log.message.timestamp.after.max.ms", "3600000", 0)),

    // Transactions.
    int_key("add.partitions.to.txn.retry.backoff.ms", "20", 1),
    int_key("add.partitions.to.txn.retry.backoff.max.ms", "100", 0),

    // Not Kafka 4.4.
    text_key("lab.folder"),
    int_key("lab.quorum.first.leader", "-1", -1),
};

const std::vector<ConfigKey>& kraft_keys() {
  static const std::vector<ConfigKey> keys = [] {
    std::vector<ConfigKey> all(std::begin(kKraftKeys), std::end(kKraftKeys));
    for (const ConfigKey& key : kConfigKeys) {
      const bool is_replaced = find_key(kKraftKeys, &ConfigKey::name, key.name) != nullptr;
      if (!is_replaced && !is_gone_with_kraft(key.name)) all.push_back(key);
    }
    return all;
  }();
  return keys;
}

// The user will keep the value. Under another unit it could delete a log: 60 was meant as minutes,
// and would be milliseconds. And a typing error must not lead to a setting that allows a loss.
bool is_unsafe_guess(std::string_view typed, std::string_view guess) {
  const std::string_view unit = split(guess, '.').back();
  const bool is_unit = std::ranges::count(split("ms,seconds,minutes,hours,bytes", ','), unit) > 0;
  return (is_unit && split(typed, '.').back() != unit) ||
         (guess.starts_with("unclean.") && !typed.starts_with("unclean.")) ||
         (guess.starts_with("lab.history.") && !typed.starts_with("lab.history."));
}

std::optional<std::string> guess_key(std::string_view ConfigKey::*column, std::string_view name,
                                     ClusterMode mode) {
  std::vector<std::string> names;
  std::optional<std::string> meant;
  for (const ConfigKey& key : config_keys(mode)) {
    if ((key.*column).empty()) continue;
    names.emplace_back(key.*column);
    // Brokers and topics have different names for some settings.
    if (!name.empty() && (key.name == name || key.topic_name == name)) meant = key.*column;
  }
  if (!meant) meant = closest(name, names);
  if (meant && is_unsafe_guess(name, *meant)) meant.reset();
  return meant;
}

std::optional<std::string> check_setting(std::string_view ConfigKey::*column,
                                         std::string_view owner, std::string_view name,
                                         std::string_view value, ClusterMode mode) {
  const bool of_topic = column == &ConfigKey::topic_name;
  if (const ConfigKey* key = (of_topic ? find_any_topic_key : find_any_broker_key)(name, mode)) {
    ConfigKey rule = *key;
    if (of_topic) rule.min = rule.topic_min.value_or(rule.min);
    const auto expected = expectation_missed(rule, value);
    if (!expected) return std::nullopt;
    return fmt::format("{} must be {}, not '{}'.", name, *expected, printable(value));
  }
  const std::optional<std::string> meant = guess_key(column, name, mode);
  return fmt::format("{} is not a setting of {}. {}", printable(name), owner,
                     meant ? "Did you mean " + *meant + "?" : "docs/settings.md lists them.");
}

}  // namespace

const ConfigKey* find_key(std::span<const ConfigKey> keys, std::string_view ConfigKey::*column,
                          std::string_view name) {
  const auto found = std::ranges::find(keys, name, column);
  return name.empty() || found == keys.end() ? nullptr : &*found;
}

std::span<const ConfigKey> config_keys(ClusterMode mode) {
  if (mode == ClusterMode::kKraft) return kraft_keys();
  return kConfigKeys;
}

const ConfigKey* find_broker_key(std::string_view name, ClusterMode mode) {
  return find_key(config_keys(mode), &ConfigKey::name, name);
}

const ConfigKey* find_topic_key(std::string_view name, ClusterMode mode) {
  return find_key(config_keys(mode), &ConfigKey::topic_name, name);
}

std::optional<std::string> guess_broker_key(std::string_view name, ClusterMode mode) {
  return guess_key(&ConfigKey::name, name, mode);
}

std::optional<std::string> check_broker_setting(std::string_view name, std::string_view value,
                                                ClusterMode mode) {
  if (auto removal = describe_removed_key(name, mode)) return removal;
  return check_setting(&ConfigKey::name, "a broker", name, value, mode);
}

std::optional<std::string> check_topic_setting(std::string_view name, std::string_view value,
                                               ClusterMode mode) {
  const bool was_removed = find_any_topic_key(name) != nullptr && is_gone_with_kraft(name);
  if (mode == ClusterMode::kKraft && was_removed) return describe_removed_key(name, mode);
  std::optional<std::string> problem =
      check_setting(&ConfigKey::topic_name, "a topic", name, value, mode);
  if (problem && name == "segment.bytes" && mode == ClusterMode::kKraft)
    *problem += fmt::format(" For smaller segments, set {}.", kSmallSegmentKey);
  return problem;
}

}  // namespace brokerlab
