#include "lab/admin/throttle.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "brokerd/config/throttled_replicas.h"
#include "brokerd/replication/throttle.h"
#include "brokerd/wire/configs.h"
#include "lab/clients/routing.h"
#include "lab/clients/settings.h"
#include "lab/cluster/background.h"
#include "lab/cluster/lock.h"
#include "lab/cluster/stand_in.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using wire::ConfigOperation;
using wire::ResourceType;
using SettingChanges = wire::IncrementalAlterConfigsRequest::Resource;

constexpr const char* kLeaderList = "leader.replication.throttled.replicas";
constexpr const char* kFollowerList = "follower.replication.throttled.replicas";

constexpr Milliseconds kLifterPoll{100};
constexpr Milliseconds kLifterPatience{500};  // It holds the lab's lock meanwhile.
constexpr int kLifterPollsAfterFailure = 20;

ThrottledReplicas listed_in(const TopicStatus& topic, const char* key) {
  const auto list = topic.settings.find(key);
  if (list == topic.settings.end()) return {};
  return parse_throttled_replicas(list->second).value_or(ThrottledReplicas{});
}

// The topic's list, with `brokers` as the entries of this partition.
std::string list_with(const TopicStatus& topic, const char* key, std::int32_t index,
                      const BrokerList& brokers) {
  std::vector<std::string> entries;
  for (const auto& [partition, broker] : listed_in(topic, key).listed) {
    if (partition != index) entries.push_back(fmt::format("{}:{}", partition, broker));
  }
  for (const BrokerId broker : brokers) entries.push_back(fmt::format("{}:{}", index, broker));
  return join(entries, ",");
}

void change_settings(Context& context, const Snapshot& cluster, std::vector<SettingChanges> changes,
                     Event event, Duration timeout) {
  wire::IncrementalAlterConfigsRequest request{.resources = std::move(changes)};
  request.cause = context.record(std::move(event));
  ask_any_broker(
      context, cluster, timeout, [&](const BrokerStatus& broker, const Patience& patience) {
        for (const auto& result : call(context, broker, request, patience).results) {
          if (result.error == Error::kNone) continue;
          throw_refusal("Cannot change the throttle", result.error, result.error_message);
        }
      });
}

std::string lifter_name(const Uuid& id) { return "throttle-" + to_string(id); }

bool is_moving(const TopicStatus& topic) {
  return std::ranges::any_of(
      topic.partitions, [](const PartitionStatus& each) { return each.assignment.is_moving(); });
}

}  // namespace

bool is_throttled(const Snapshot& cluster, const TopicPartition& partition) {
  const TopicStatus& topic = cluster.topic(partition.topic);
  const ThrottledReplicas leaders = listed_in(topic, kLeaderList);
  const ThrottledReplicas followers = listed_in(topic, kFollowerList);
  return std::ranges::any_of(cluster.partition(partition).assignment.replicas, [&](BrokerId id) {
    return leaders.include(partition.index, id) || followers.include(partition.index, id);
  });
}

bool has_throttle(const TopicStatus& topic) {
  return topic.settings.contains(kLeaderList) || topic.settings.contains(kFollowerList);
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
  const std::string leaders = list_with(topic, kLeaderList, partition.index, sources);
  const std::string followers = list_with(topic, kFollowerList, partition.index, newcomers);
  constexpr ConfigOperation kSet = ConfigOperation::kSet;
  change_settings(
      context, cluster,
      {{ResourceType::kBroker, "", {{kLeaderRateKey, kSet, rate}, {kFollowerRateKey, kSet, rate}}},
       {ResourceType::kTopic,
        partition.topic,
        {{kLeaderList, kSet, leaders}, {kFollowerList, kSet, followers}}}},
      {.kind = "throttle-requested",
       .partition = partition,
       .text = fmt::format("Asked that {} be copied at no more than {}/s.", to_string(partition),
                           format_size(bytes_per_second)),
       .facts = {{"bytes_per_second", bytes_per_second}}},
      timeout);
  // Or the copy might be over before its brokers have heard.
  let_news_spread(context, [&](const BrokerStatus& broker, const Patience& patience) {
    try {
      const auto settings =
          fetch_settings(context, broker, ResourceType::kTopic, {partition.topic}, patience)[0];
      const Setting* const list = find_setting(settings, kLeaderList);
      return list != nullptr && list->value == leaders;
    } catch (const Refused&) {
      return true;  // At a higher rate the move has ended, and a deletion that waited for it.
    }
  });
}

bool lift_throttle(Context& context, const std::string& topic, Duration timeout) {
  const LabLock lock(context);  // Another topic must not come to need the rate meanwhile.
  const Snapshot cluster = context.snapshot();
  constexpr ConfigOperation kDelete = ConfigOperation::kDelete;
  std::vector<SettingChanges> changes;
  if (std::ranges::none_of(cluster.topics, [&](const auto& other) {
        return other.first != topic && has_throttle(other.second);
      })) {
    changes.push_back(
        {ResourceType::kBroker, "", {{kLeaderRateKey, kDelete}, {kFollowerRateKey, kDelete}}});
  }
  if (cluster.topics.contains(topic)) {
    if (is_moving(cluster.topic(topic))) return false;
    if (!has_throttle(cluster.topic(topic))) return true;
    changes.push_back(
        {ResourceType::kTopic, topic, {{kLeaderList, kDelete}, {kFollowerList, kDelete}}});
  }
  change_settings(context, cluster, std::move(changes),
                  {.kind = "throttle-lifted",
                   .text = fmt::format("Nothing of {} is moving: its throttle is lifted.", topic),
                   .facts = {{"topic", topic}}},
                  timeout);
  return true;
}

namespace {

// False if it is too early to try. Throws Refused.
bool lift_if_moved(Context& context, const std::string& topic) {
  const Snapshot cluster = context.snapshot();
  const bool moving = cluster.topics.contains(topic) && is_moving(cluster.topic(topic));
  if (moving || cluster.faults.outage || brokers_in_touch(cluster).empty()) return false;
  return lift_throttle(context, topic, kLifterPatience);
}

}  // namespace

void start_throttle_lifter(Context& context, const std::string& topic, const Uuid& id) {
  if (context.stand_in() != nullptr) {
    return context.stand_in()->set_chore(
        lifter_name(id), [&context, topic] { return lift_if_moved(context, topic); });
  }
  (void)start_background(
      context, lifter_name(id),
      {.argv = {sibling_program("ctl"), "--lab", context.folder, "throttle-lifter", "--", topic},
       .log = context.folder + "/throttle.log"});
}

void stop_throttle_lifter(Context& context, const Uuid& id) {
  if (context.stand_in() != nullptr) return context.stand_in()->set_chore(lifter_name(id), {});
  stop_background(context, lifter_name(id), kLifterPatience);
}

Output run_throttle_lifter(Context& context, const Arguments& arguments) {
  const std::string& topic = arguments.text("TOPIC");
  for (int polls_to_skip = 0; is_lab(context.folder); --polls_to_skip) {
    std::this_thread::sleep_for(kLifterPoll);
    if (context.console.interrupted()) break;
    if (polls_to_skip > 0) continue;
    polls_to_skip = 0;
    try {
      if (lift_if_moved(context, topic)) break;
    } catch (const Refused&) {
      polls_to_skip = kLifterPollsAfterFailure;
    }
  }
  return {.streamed = true};
}

}  // namespace brokerlab::lab
