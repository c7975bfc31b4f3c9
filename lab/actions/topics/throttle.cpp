#include "lab/actions/topics/throttle.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/config/throttled_replicas.h"
#include "brokerd/events/ctl.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/replication/throttle.h"
#include "brokerd/wire/configs.h"
#include "lab/actions/topics/throttle_history.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/protocol/settings.h"
#include "lab/cluster/tasks.h"
#include "lab/cluster/throttles.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using wire::ConfigOperation;
using wire::ResourceType;
using SettingChanges = wire::IncrementalAlterConfigsRequest::Resource;

constexpr Milliseconds kLifterPoll{100};
// It is short, because the task holds the lab's lock while it waits.
constexpr Milliseconds kLifterPatience{500};

// The topic's list, with `brokers` as the entries of this partition.
std::string list_with(const TopicStatus& topic, const char* key, std::int32_t index,
                      const BrokerList& brokers) {
  if (listed_in(topic, key).all) return "*";
  std::vector<std::string> entries;
  for (const auto& [partition, broker] : listed_in(topic, key).listed) {
    if (partition != index) entries.push_back(fmt::format("{}:{}", partition, broker));
  }
  for (const BrokerId broker : brokers) entries.push_back(fmt::format("{}:{}", index, broker));
  return join(entries, ",");
}

void change_settings(Context& context, const Snapshot& cluster, std::vector<SettingChanges> changes,
                     EventId cause, Duration timeout) {
  wire::IncrementalAlterConfigsRequest request{.resources = std::move(changes)};
  request.cause = cause;
  ask_to_change_settings(
      context, cluster, timeout, [&](const BrokerStatus& broker, const CallOptions& patience) {
        for (const auto& result : call(context, broker, request, patience).results) {
          if (result.error == Error::kNone) continue;
          throw_refusal("Cannot change the throttle", result.error, result.error_message);
        }
      });
}

// The settings that are the default of all brokers, as that broker has heard of them.
Properties broker_defaults(Context& context, const BrokerStatus& broker,
                           const CallOptions& patience) {
  Properties defaults;
  const auto lists = fetch_settings(context, broker, ResourceType::kBroker, {""}, patience);
  for (const Setting& setting : lists[0]) defaults[setting.name] = setting.value.value_or("");
  return defaults;
}

Properties broker_defaults(Context& context, const Snapshot& cluster, Duration timeout) {
  Properties defaults;
  ask_any_broker(context, cluster, timeout,
                 [&](const BrokerStatus& broker, const CallOptions& patience) {
                   defaults = broker_defaults(context, broker, patience);
                 });
  return defaults;
}

SettingChanges set_to(ResourceType type, const std::string& name, const Properties& values) {
  SettingChanges changes{type, name};
  for (const auto& [key, value] : values)
    changes.configs.push_back({key, ConfigOperation::kSet, value});
  return changes;
}

SettingChanges give_back(ResourceType type, const std::string& name,
                         const BorrowedSettings& borrowed, const Properties& present) {
  SettingChanges changes{type, name};
  for (const auto& [key, setting] : borrowed) {
    if (!present.contains(key) || !setting.is_ours(present.at(key))) continue;
    changes.configs.push_back(
        {key, setting.users_value ? ConfigOperation::kSet : ConfigOperation::kDelete,
         setting.users_value});
  }
  return changes;
}

// A topic's name may be too long for a file name, so we use its checksum.
std::string lifter_name(const std::string& topic) {
  return fmt::format("throttle-{}", crc32c(topic));
}

bool is_moving(const TopicStatus& topic) {
  return std::ranges::any_of(
      topic.partitions, [](const PartitionStatus& each) { return each.assignment.is_moving(); });
}

}  // namespace

std::vector<std::string> idle_throttles(const Snapshot& cluster) {
  std::vector<std::string> names;
  for (const auto& [name, topic] : cluster.topics) {
    const auto lists_any = [&topic = topic](const char* key) {
      const ThrottledReplicas replicas = listed_in(topic, key);
      return replicas.all || !replicas.listed.empty();
    };
    if ((lists_any(kLeaderListKey) || lists_any(kFollowerListKey)) && !is_moving(topic)) {
      names.push_back(name);
    }
  }
  return names;
}

// The rate is the default of all brokers, which any one of them can set. A rate of a broker's own
// would need that broker, and it may be the dead one that is being replaced.
void set_throttle(Context& context, const TopicPartition& partition, const BrokerList& target,
                  std::int64_t bytes_per_second, Duration timeout) {
  const LabLock lock(context);
  const Snapshot cluster = context.snapshot();
  const TopicStatus& topic = cluster.topic(partition.topic);
  const Assignment& assignment = cluster.partition(partition).assignment;
  BrokerList sources = assignment.replicas;
  std::erase_if(sources, [&](BrokerId id) { return contains(assignment.adding, id); });
  BrokerList newcomers = target;
  std::erase_if(newcomers, [&](BrokerId id) { return contains(sources, id); });

  const std::string rate = std::to_string(bytes_per_second);
  const std::string leaders = list_with(topic, kLeaderListKey, partition.index, sources);
  const Properties rates{{kLeaderRateKey, rate}, {kFollowerRateKey, rate}};
  const Properties lists{
      {kLeaderListKey, leaders},
      {kFollowerListKey, list_with(topic, kFollowerListKey, partition.index, newcomers)}};
  const Properties defaults = broker_defaults(context, cluster, timeout);
  const auto change = [](const Properties& before, const Properties& after, const char* key) {
    return event::SettingChange{
        after.at(key), before.contains(key) ? std::optional(before.at(key)) : std::nullopt};
  };
  Event request{
      .what = event::ThrottleRequested{.bytes_per_second = bytes_per_second,
                                       .follower_rate = change(defaults, rates, kFollowerRateKey),
                                       .leader_rate = change(defaults, rates, kLeaderRateKey),
                                       .followers = change(topic.settings, lists, kFollowerListKey),
                                       .leaders = change(topic.settings, lists, kLeaderListKey)},
      .partition = partition,
      .text = fmt::format("Asked that {} be copied at no more than {}/s.", to_string(partition),
                          format_size(bytes_per_second))};
  change_settings(context, cluster,
                  {set_to(ResourceType::kBroker, "", rates),
                   set_to(ResourceType::kTopic, partition.topic, lists)},
                  context.record(std::move(request)), timeout);
  // Without this wait, the copy might be over before its brokers know of the throttle.
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    try {
      const auto settings =
          fetch_settings(context, broker, ResourceType::kTopic, {partition.topic}, patience)[0];
      const Setting* const list = find_setting(settings, kLeaderListKey);
      return list != nullptr && list->value == leaders;
    } catch (const Refused&) {
      return true;  // At a higher rate the move has ended, and the topic has been deleted since.
    }
  });
}

bool lift_throttle(Context& context, const std::string& topic, Duration timeout) {
  // The lock keeps another topic from starting to need the rate meanwhile.
  const LabLock lock(context);
  const Snapshot cluster = context.snapshot();
  const bool exists = cluster.topics.contains(topic);
  if (exists && is_moving(cluster.topic(topic))) return false;
  const OpenThrottles open = open_throttles(context);
  if (!open.lists.contains(topic)) return true;
  SettingChanges rates;
  if (open.lists.size() == 1) {
    rates = give_back(ResourceType::kBroker, "", open.rates,
                      broker_defaults(context, cluster, timeout));
  }
  std::vector<SettingChanges> changes{rates};
  if (exists) {
    changes.push_back(give_back(ResourceType::kTopic, topic, open.lists.at(topic),
                                cluster.topic(topic).settings));
  }
  std::erase_if(changes, [](const SettingChanges& each) { return each.configs.empty(); });
  if (!changes.empty())
    change_settings(context, cluster, std::move(changes), EventId::kNone, timeout);
  // Without this wait, the next throttled move could mistake our rate for one that the user set.
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    Properties defaults = broker_defaults(context, broker, patience);
    return std::ranges::all_of(rates.configs, [&](const auto& changed) {
      return defaults[changed.name] == changed.value.value_or("");
    });
  });
  // We record this last, because the event tells the next caller that nothing is left to do.
  context.record({.what = event::ThrottleLifted{topic},
                  .text = fmt::format("Nothing of {} is moving: its throttle is lifted.", topic)});
  return true;
}

namespace {

// Returns false if it is too early to try. Throws Refused.
bool lift_if_moved(Context& context, const std::string& topic) {
  const Snapshot cluster = context.snapshot();
  const bool moving = cluster.topics.contains(topic) && is_moving(cluster.topic(topic));
  if (moving || cluster.faults.outage || brokers_in_touch(cluster).empty()) return false;
  return lift_throttle(context, topic, kLifterPatience);
}

}  // namespace

void start_throttle_lifter(Context& context, const std::string& topic) {
  const auto make = [topic](Context& own) -> TaskTurn {
    return [&own, topic] { return lift_if_moved(own, topic); };
  };
  context.tasks().start(context, {lifter_name(topic),
                                  make,
                                  {"throttle-lifter", "--", topic},
                                  context.folder + "/throttle.log"});
}

void stop_throttle_lifter(Context& context, const std::string& topic) {
  context.tasks().stop(context, lifter_name(topic), kLifterPatience);
}

void resume_throttle_lifters(Context& context) {
  for (const auto& [topic, lists] : open_throttles(context).lists) {
    const LabLock lock(context);
    if (!context.tasks().is_running(lifter_name(topic))) start_throttle_lifter(context, topic);
  }
}

Output run_throttle_lifter(Context& context, const Arguments& arguments) {
  return serve_task(
      context, [&] { return lift_if_moved(context, arguments.text("TOPIC")); }, kLifterPoll);
}

}  // namespace brokerlab::lab
