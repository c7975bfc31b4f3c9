#include "brokerd/config/settings.h"

#include <algorithm>
#include <cassert>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {
namespace {

// Values are checked before they are stored.
std::int64_t as_number(std::string_view text) { return integer_in(text).value_or(0); }
Duration as_milliseconds(std::int64_t number) {
  return Milliseconds{std::clamp<std::int64_t>(number, 0, kForever / Milliseconds{1})};
}

}  // namespace

Properties with_synonyms(Properties settings) {
  const auto convert = [&](const std::string& from, std::int64_t unit, const std::string& to) {
    if (!settings.contains(from)) return;
    const std::int64_t number =
        std::clamp<std::int64_t>(as_number(settings[from]), -1, INT64_MAX / unit);
    settings.emplace(to, std::to_string(number < 0 ? -1 : number * unit));
  };
  convert("log.retention.minutes", 60'000, "log.retention.ms");
  convert("log.retention.hours", 3'600'000, "log.retention.ms");
  convert("log.roll.hours", 3'600'000, "log.roll.ms");
  convert("log.flush.scheduler.interval.ms", 1, "log.flush.interval.ms");
  convert("node.id", 1, "broker.id");
  if (mode_of(settings) == ClusterMode::kKraft) convert("broker.id", 1, "node.id");
  return settings;
}

Settings::Settings(Properties from_file)
    : mode_(mode_of(from_file)), from_file_(with_synonyms(std::move(from_file))) {}

std::string Settings::text(std::string_view name) const {
  const ConfigKey* key = find_broker_key(name, mode_);
  assert(key != nullptr);
  return std::string(values(*key, "").front().text);
}

std::int64_t Settings::number(std::string_view name) const {
  const std::int64_t given = as_number(text(name));
  return std::max(given, find_broker_key(name, mode_)->floor);
}

std::int32_t Settings::integer(std::string_view name) const {
  return static_cast<std::int32_t>(number(name));
}

Duration Settings::milliseconds(std::string_view name) const {
  return as_milliseconds(number(name));
}

bool Settings::flag(std::string_view name) const { return flag_in(text(name)); }

Duration Settings::period(std::string_view name) const {
  return number(name) > 0 ? milliseconds(name) : kForever;
}

Properties Settings::given_with(bool of_this_broker, const Properties& dynamic) const {
  Properties given = of_this_broker ? dynamic : of_this_broker_;
  const Properties& of_all_brokers = of_this_broker ? of_all_brokers_ : dynamic;
  given.insert(of_all_brokers.begin(), of_all_brokers.end());
  given.insert(from_file_.begin(), from_file_.end());
  return given;
}

const TopicConfig& Settings::topic(const std::string& name) {
  if (!topics_.contains(name)) set_topic_overrides(name, {});
  return topics_.at(name).config;
}

std::vector<Settings::Value> Settings::values(const ConfigKey& key,
                                              const std::string& topic) const {
  using wire::ConfigSource;
  std::vector<Value> found;
  const auto look_in = [&](const Properties& layer, std::string_view name, ConfigSource source) {
    const auto entry = layer.find(std::string(name));
    if (entry != layer.end()) found.push_back({name, entry->second, source});
  };
  look_in(topic_overrides(topic), key.topic_name, ConfigSource::kTopic);
  look_in(of_this_broker_, key.name, ConfigSource::kDynamicBroker);
  look_in(of_all_brokers_, key.name, ConfigSource::kDynamicDefault);
  look_in(from_file_, key.name, ConfigSource::kStatic);
  found.push_back({key.name, key.default_value, ConfigSource::kDefault});
  return found;
}

const Properties& Settings::topic_overrides(const std::string& name) const {
  static const Properties kNone;
  const auto topic = topics_.find(name);
  return topic == topics_.end() ? kNone : topic->second.overrides;
}

void Settings::set_topic_overrides(const std::string& name, Properties overrides) {
  Topic& topic = topics_[name];
  topic.overrides = std::move(overrides);
  topic.config = resolve(name);
}

bool Settings::set_dynamic(Properties of_this_broker, Properties of_all_brokers) {
  if (of_this_broker == of_this_broker_ && of_all_brokers == of_all_brokers_) return false;
  of_this_broker_ = std::move(of_this_broker);
  of_all_brokers_ = std::move(of_all_brokers);
  for (auto& [name, topic] : topics_) topic.config = resolve(name);
  return true;
}

TopicConfig Settings::resolve(const std::string& topic) const {
  const auto value = [&](std::string_view name) {
    const ConfigKey* key = find_topic_key(name, mode_);
    assert(key != nullptr);
    return values(*key, topic).front().text;
  };
  const auto replicas = [&](std::string_view name) {
    return parse_throttled_replicas(value(name)).value_or(ThrottledReplicas{});
  };
  const std::string policy = lower_case(value("cleanup.policy"));
  TopicConfig config{
      .min_isr = as_number(value("min.insync.replicas")),
      .unclean_election = flag_in(value("unclean.leader.election.enable")),
      .batch_bytes_max = as_number(value("max.message.bytes")),
      .segment_bytes = as_number(value("segment.bytes")),
      .index_interval_bytes = as_number(value("index.interval.bytes")),
      .flush_messages = as_number(value("flush.messages")),
      .flush_interval = as_milliseconds(as_number(value("flush.ms"))),
      .log_append_time = lower_case(text_in(value("message.timestamp.type"))) == "logappendtime",
      .deletes = policy.find("delete") != policy.npos,
      .compacts = policy.find("compact") != policy.npos,
      .compression = std::string(text_in(value("compression.type"))),
      .timestamp_ahead_max_ms = as_number(value("message.timestamp.after.max.ms")),
      .timestamp_behind_max_ms = as_number(value("message.timestamp.before.max.ms")),
      .segment_ms = as_number(value("segment.ms")),
      .retention_ms = as_number(value("retention.ms")),
      .retention_bytes = as_number(value("retention.bytes")),
      .tombstone_retention_ms = as_number(value("delete.retention.ms")),
      .compaction_lag_min_ms = as_number(value("min.compaction.lag.ms")),
      .compaction_lag_max_ms = as_number(value("max.compaction.lag.ms")),
      .dirty_ratio_min = decimal_in(value("min.cleanable.dirty.ratio")).value_or(0),
      .throttled_leaders = replicas("leader.replication.throttled.replicas"),
      .throttled_followers = replicas("follower.replication.throttled.replicas")};
  if (mode_ == ClusterMode::kKraft) {
    config.segment_bytes = integer_in(value(kSmallSegmentKey)).value_or(config.segment_bytes);
    return config;
  }
  // Kafka 3.9 still has this older setting, which counts where the newer ones set no limit.
  for (std::int64_t* limit : {&config.timestamp_ahead_max_ms, &config.timestamp_behind_max_ms}) {
    if (*limit == INT64_MAX) *limit = as_number(value("message.timestamp.difference.max.ms"));
  }
  return config;
}

}  // namespace brokerlab
