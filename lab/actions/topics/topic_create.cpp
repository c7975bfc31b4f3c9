// `topic create`: asks the controller, then waits until every partition takes writes.
#include "lab/actions/topics/topic_create.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "brokerd/events/ctl.h"
#include "brokerd/log/record_batch.h"
#include "brokerd/metadata/placement.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/create_topics.h"
#include "lab/actions/commands.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

using NewTopic = wire::CreateTopicsRequest::Topic;

// "1:2:3,2:3:1". The controller decides whether it is valid.
std::vector<BrokerList> parse_assignment(const std::string& text) {
  std::vector<BrokerList> partitions;
  for (const std::string_view replicas : split(text, ',')) {
    partitions.emplace_back();
    for (const std::string_view word : split(replicas, ':')) {
      const auto id = parse_integer(trim(word));
      if (!id || *id < 0 || *id > kBrokerIdMax) {
        throw BadUsage(fmt::format(
            "{} is not an assignment. Put colons between a partition's brokers and commas between "
            "partitions, as in 1:2:3,2:3:1.",
            in_quotes(text)));
      }
      partitions.back().push_back(static_cast<BrokerId>(*id));
    }
  }
  return partitions;
}

void check_new_topic(const Arguments& arguments) {
  if (!arguments.has("--assignment")) return;
  if (arguments.has("--partitions") || arguments.has("--replication-factor")) {
    throw BadUsage(
        "--assignment already says how many partitions and replicas there are. Leave out "
        "--partitions and --replication-factor.");
  }
}

// What the controller would choose, but with its two random draws taken from the script's seed. It
// is empty if the controller would refuse, so that the refusal comes from the controller.
std::vector<BrokerList> seeded_placement(const Snapshot& cluster, const NewTopic& topic,
                                         std::uint64_t seed) {
  std::vector<BrokerInfo> brokers;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.registered) brokers.push_back({.id = broker.id, .rack = broker.rack});
  }
  const bool some_rack = std::ranges::any_of(brokers, [](auto& each) { return !!each.rack; });
  if (topic.replication_factor > std::ssize(brokers) || some_rack != all_have_racks(brokers)) {
    return {};
  }
  std::mt19937_64 random(seed ^ crc32c(topic.name));
  const auto draw = [&] { return static_cast<std::size_t>(random() % brokers.size()); };
  const PlacementDraws draws{draw(), draw()};
  return assign_replicas(brokers, topic.partition_count, topic.replication_factor, draws);
}

NewTopic plan_topic(Context& context, const Snapshot& cluster, const Arguments& arguments) {
  NewTopic topic{.name = arguments.text("TOPIC")};
  for (const auto& [key, value] : parse_settings(arguments.all("--config"))) {
    topic.configs.push_back({key, value});
  }
  std::vector<BrokerList> placement;
  if (arguments.has("--assignment")) {
    placement = parse_assignment(arguments.text("--assignment"));
  } else {
    // KRaft's controller gives replicas to fenced brokers too.
    const std::int64_t live =
        std::ssize(cluster.live()) + std::ranges::count_if(cluster.brokers, &BrokerStatus::fenced);
    std::int64_t factor = arguments.integer("--replication-factor");
    if (!arguments.has("--replication-factor") && live > 0 && live < factor) {
      context.console.note(fmt::format("With only {} {}, the replication factor is {} and not {}.",
                                       counted(live, "broker"),
                                       cluster.is_kraft() ? "registered" : "live", live, factor));
      factor = live;
    }
    topic.partition_count = static_cast<std::int32_t>(arguments.integer("--partitions"));
    topic.replication_factor = static_cast<std::int16_t>(factor);
    if (context.seed) placement = seeded_placement(cluster, topic, *context.seed);
  }
  for (BrokerList& replicas : placement) {
    refuse_controllers_as_replicas(cluster, replicas);
    topic.assignments.push_back({static_cast<std::int32_t>(topic.assignments.size()), replicas});
    topic.partition_count = topic.replication_factor = -1;
  }
  return topic;
}

void request_topic(Context& context, const NewTopic& topic, Duration timeout) {
  wire::CreateTopicsRequest request{.topics = {topic}};
  request.cause = context.record(
      {.what = event::TopicRequested{topic.name},
       .text = fmt::format("Asked the controller to create the topic {}.", in_quotes(topic.name))});
  change_topic(context, request, "Cannot create " + in_quotes(topic.name), timeout);
}

// Why the topic does not take writes yet, or "" once it does.
std::string obstacle_to_writes(const Snapshot& cluster, const std::string& name, std::int64_t first,
                               std::int64_t count) {
  if (!cluster.topics.contains(name) || std::ssize(cluster.topic(name).partitions) < count)
    return cluster.is_kraft() ? "it is not in the metadata log yet"
                              : "it is not in the registry yet";
  for (const PartitionStatus& status : cluster.topic(name).partitions) {
    if (status.partition.index < first) continue;
    if (contains(cluster.claimants(status.partition), status.leader())) continue;
    const std::string partition = to_string(status.partition);
    if (status.leader() != kNoBroker) {
      return fmt::format("broker {} has not heard that it leads {}", status.leader(), partition);
    }
    return fmt::format("{} has no leader: its replicas are {}, and the live brokers are {}",
                       partition, to_string(status.assignment.replicas), to_string(cluster.live()));
  }
  return "";
}

Output describe_new_topic(const std::string& name, const TopicStatus& topic) {
  std::vector<Json> partitions;
  partitions.reserve(topic.partitions.size());
  for (const PartitionStatus& status : topic.partitions) {
    partitions.push_back(Json::object({{"partition", status.partition.index},
                                       {"leader", status.leader()},
                                       {"replicas", status.assignment.replicas}}));
  }
  const auto factor = std::ssize(topic.partitions.front().assignment.replicas);
  return {fmt::format("Created topic {}: {}, replication factor {}.", name,
                      counted(std::ssize(partitions), "partition"), factor),
          Json::object({{"topic", name},
                        {"topic_id", to_string(topic.id)},
                        {"partitions", Json::array(partitions)}})};
}

Output create_topic(Context& context, const Arguments& arguments) {
  const NewTopic topic = plan_topic(context, context.snapshot(), arguments);
  const Duration timeout = timeout_of(context, arguments);
  const Duration deadline = context.client_time() + timeout;
  request_topic(context, topic, timeout);
  if (topic.name.find_first_of("._") != std::string::npos && topic.name != kTransactionTopic) {
    context.console.note(
        "Warning: '.' and '_' look the same in metric names, so topic names that differ only in "
        "them collide. Keep to one of the two.");
  }
  for (const auto& setting : topic.configs) {
    if (!is_inert_topic_key(setting.name, context.settings().mode)) continue;
    context.console.note(setting.name + " is one of Kafka's settings, but has no effect here.");
  }
  const auto count = std::max<std::int64_t>(topic.partition_count, std::ssize(topic.assignments));
  await_new_partitions(context, topic.name, 0, count, deadline - context.client_time());
  return describe_new_topic(topic.name, context.snapshot().topic(topic.name));
}

}  // namespace

void await_new_partitions(Context& context, const std::string& name, std::int64_t first,
                          std::int64_t count, Duration timeout) {
  std::string obstacle;
  const bool led = context.wait_until({"every partition to have a leader", timeout}, [&] {
    obstacle = obstacle_to_writes(context.snapshot(), name, first, count);
    return obstacle.empty();
  });
  if (!led) {
    throw_refusal(fmt::format("The controller accepted {}, but {}", in_quotes(name), obstacle),
                  Error::kRequestTimedOut, "The creation is not undone. Look at `ctl status`.");
  }
  await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
    const auto topics = fetch_metadata(context, broker, name, patience).topics;
    return !topics.empty() && std::ssize(topics.front().partitions) >= count;
  });
}

Command topic_create_command() {
  const Type assignment{"1:2:3,2:3:1", [](const auto& text) { (void)parse_assignment(text); }};
  return {.words = "topic create",
          .summary = "Create a topic, and wait until it takes writes",
          .example = "topic create orders --partitions 3 --config min.insync.replicas=2",
          .traits = kActsOnCluster,
          .on_kafka = {write_topic_create},
          .parameters = {topic_parameter(),
                         {"--partitions", integer_type(1, kPartitionsPerTopicMax),
                          "How many partitions", Count::kOptional, "1"},
                         {"--replication-factor", integer_type(1, INT16_MAX),
                          "How many copies of each", Count::kOptional, "3"},
                         {"--assignment", assignment,
                          "The brokers of each partition, its preferred leader first"},
                         {"--config", setting_type(), "A setting of the topic", Count::kAny},
                         timeout_parameter("How long to wait")},
          .check = check_new_topic,
          .run = create_topic};
}

}  // namespace brokerlab::lab
