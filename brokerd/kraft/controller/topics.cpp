#include "brokerd/kraft/controller/topics.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/kraft/controller/striped_placement.h"

namespace brokerlab::kraft {
namespace {

using NewTopic = wire::CreateTopicsRequest::Topic;

Refusal named_twice() { return {Error::kInvalidRequest, "The request names this topic twice."}; }

Refusal too_many_at_once() {
  return {Error::kPolicyViolation,
          fmt::format("One request can add at most {} partitions.", kPartitionsPerTopicMax)};
}

void refuse_if(auto& answer, const std::optional<Refusal>& refusal) {
  if (!refusal) return;
  answer.error = refusal->error;
  answer.error_message = refusal->message;
}

void add_to_summary(ControllerResult& result, std::string_view verb, const std::string& topic) {
  if (!result.summary.empty()) {
    result.summary = fmt::format("{} several topics", verb);
  } else {
    result.summary = fmt::format("{} the topic {}", verb, topic);
  }
}

std::int64_t partition_total(const ClusterImage& image) {
  std::int64_t total = 0;
  for (const auto& [name, topic] : image.metadata().topics) total += std::ssize(topic.partitions);
  return total;
}

// A new partition begins with its usable replicas as its ISR, and the first of them leads.
BrokerList first_isr(const ClusterImage& image, BrokerList replicas) {
  std::erase_if(replicas, [&](BrokerId each) { return !image.is_usable(each); });
  return replicas;
}

std::optional<Refusal> check_given_replicas(const ClusterImage& image, const BrokerList& replicas) {
  if (auto refusal = check_registered_replicas(image, replicas)) return refusal;
  if (!first_isr(image, replicas).empty()) return std::nullopt;
  return Refusal{
      Error::kInvalidReplicaAssignment,
      fmt::format("None of the brokers {} can lead, because each is fenced or shutting down.",
                  to_string(replicas))};
}

std::optional<Refusal> place_partitions(const ControllerResult& result, std::int64_t count,
                                        std::int64_t factor, std::vector<Assignment>& partitions) {
  std::vector<const Registration*> brokers;
  for (const auto& [id, broker] : result.image.registrations()) {
    if (broker.is_fenced || !broker.is_shutting_down) brokers.push_back(&broker);
  }
  std::vector<BrokerList> placed;
  auto refusal =
      place_in_stripes(brokers, count, factor, result.controller.platform.random, placed);
  for (BrokerList& replicas : placed) partitions.push_back({std::move(replicas)});
  return refusal;
}

void add_partitions(ControllerResult& result, const std::string& name,
                    const std::vector<Assignment>& partitions) {
  const TopicImage& topic = result.image.metadata().topics.at(name);
  for (const Assignment& assignment : partitions) {
    const BrokerList isr = first_isr(result.image, assignment.replicas);
    result.add(record::Partition{.index = static_cast<std::int32_t>(topic.partitions.size()),
                                 .topic = topic.id,
                                 .replicas = assignment.replicas,
                                 .isr = isr,
                                 .leader = isr.front(),
                                 .directories = result.default_directories(assignment.replicas)});
  }
}

// The defaults are the controller's, and not those of the broker that the client asked.
std::int64_t wanted_count(const Settings& settings, const NewTopic& wanted) {
  if (!wanted.assignments.empty()) return std::ssize(wanted.assignments);
  return wanted.partition_count == -1 ? settings.number("num.partitions") : wanted.partition_count;
}

std::optional<Refusal> plan_new_topic(const ControllerResult& result, const Settings& settings,
                                      const NewTopic& wanted, TopicPlan& plan) {
  if (wanted.name == "__cluster_metadata")
    return Refusal{Error::kInvalidRequest, "That name belongs to the metadata log."};
  if (auto refusal = check_new_name(result.image.metadata().topics, wanted.name)) return refusal;
  plan = {.name = wanted.name, .info = {.id = result.controller.platform.random.uuid()}};
  if (auto refusal = take_overrides(wanted, ClusterMode::kKraft, plan.overrides)) return refusal;
  if (const Conflicts conflicts = conflicts_of_topic(plan.overrides, settings.given());
      !conflicts.empty()) {
    return Refusal{Error::kInvalidConfig, conflicts.front().text};
  }
  const std::int64_t count = wanted_count(settings, wanted);
  if (auto refusal = check_partition_count(count, partition_total(result.image))) return refusal;
  if (wanted.assignments.empty()) {
    const std::int64_t factor = wanted.replication_factor == -1
                                    ? settings.number("default.replication.factor")
                                    : wanted.replication_factor;
    return place_partitions(result, count, factor, plan.info.partitions);
  }
  if (auto refusal = take_assignment(wanted, plan.info)) return refusal;
  for (const Assignment& assignment : plan.info.partitions) {
    if (auto refusal = check_given_replicas(result.image, assignment.replicas)) return refusal;
  }
  return std::nullopt;
}

void add_topic(ControllerResult& result, const TopicPlan& plan) {
  add_to_summary(result, "create", plan.name);
  result.add(record::Topic{plan.name, plan.info.id});
  for (const auto& [key, value] : plan.overrides)
    result.add(record::Config{wire::ResourceType::kTopic, plan.name, key, value});
  add_partitions(result, plan.name, plan.info.partitions);
}

std::optional<Refusal> plan_new_partitions(const ControllerResult& result,
                                           const wire::CreatePartitionsRequest::Topic& wanted,
                                           std::vector<Assignment>& added) {
  const auto topic = result.image.metadata().topics.find(wanted.name);
  if (topic == result.image.metadata().topics.end())
    return Refusal{Error::kUnknownTopicOrPartition, "There is no such topic."};
  const std::int64_t present = std::ssize(topic->second.partitions);
  if (wanted.count <= present) {
    return Refusal{Error::kInvalidPartitions,
                   fmt::format("The topic has {} partitions, and can only gain more.", present)};
  }
  const std::int64_t count = wanted.count - present;
  if (count > std::int64_t{kPartitionsPerTopicMax}) return too_many_at_once();
  if (auto refusal = check_partition_count(wanted.count, partition_total(result.image) - present))
    return refusal;
  const std::int64_t factor = std::ssize(topic->second.partitions.front().replicas());
  if (!wanted.assignments) return place_partitions(result, count, factor, added);

  const Refusal misfit{Error::kInvalidReplicaAssignment,
                       fmt::format("Give {} lists, each of {} brokers.", count, factor)};
  if (std::ssize(*wanted.assignments) != count) return misfit;
  for (const auto& [replicas] : *wanted.assignments) {
    if (auto refusal = check_given_replicas(result.image, replicas)) return refusal;
    if (std::ssize(replicas) != factor) return misfit;
    added.push_back({replicas});
  }
  return std::nullopt;
}

// It fills in whichever of the name and the id the client left out.
std::optional<Refusal> find_topic_to_delete(const ClusterImage& image,
                                            wire::DeleteTopicsResponse::Topic& answer) {
  if (answer.name.has_value() == (answer.id != Uuid{}))
    return Refusal{Error::kInvalidRequest, "Give either the topic's name or its id."};
  if (!answer.name) {
    const std::string* const name = image.topic_name(answer.id);
    if (name == nullptr) return Refusal{Error::kUnknownTopicId, "No topic has this id."};
    answer.name = *name;
  }
  const auto topic = image.metadata().topics.find(*answer.name);
  if (topic == image.metadata().topics.end())
    return Refusal{Error::kUnknownTopicOrPartition, "There is no such topic."};
  answer.id = topic->second.id;
  return std::nullopt;
}

// Each name once, with the first entry that has it, and whether there is a second.
template <class Entry>
std::vector<std::pair<const Entry*, bool>> by_distinct_name(const std::vector<Entry>& entries) {
  std::vector<std::pair<const Entry*, bool>> distinct;
  std::map<std::string_view, std::size_t> positions;
  for (const Entry& entry : entries) {
    const auto [position, is_new] = positions.emplace(entry.name, distinct.size());
    if (is_new) distinct.emplace_back(&entry, false);
    distinct[position->second].second = !is_new;
  }
  return distinct;
}

}  // namespace

wire::CreateTopicsResponse create_topics(ControllerResult& result,
                                         const wire::CreateTopicsRequest& request) {
  const Settings settings = result.dynamic_settings();
  std::int64_t total = 0;
  for (const NewTopic& wanted : request.topics)
    total += std::max<std::int64_t>(wanted_count(settings, wanted), 0);

  wire::CreateTopicsResponse response;
  for (const auto& [wanted, is_repeated] : by_distinct_name(request.topics)) {
    response.topics.push_back({wanted->name});
    TopicPlan plan;
    std::optional<Refusal> refusal;
    if (is_repeated) refusal = named_twice();
    if (total > std::int64_t{kPartitionsPerTopicMax}) refusal = too_many_at_once();
    if (!refusal) refusal = plan_new_topic(result, settings, *wanted, plan);
    refuse_if(response.topics.back(), refusal);
    if (refusal) continue;
    response.topics.back().id = plan.info.id;
    describe_plan(settings, plan, response.topics.back());
    if (!request.validate_only) add_topic(result, plan);
  }
  return response;
}

wire::CreatePartitionsResponse create_partitions(ControllerResult& result,
                                                 const wire::CreatePartitionsRequest& request) {
  wire::CreatePartitionsResponse response;
  for (const auto& [wanted, is_repeated] : by_distinct_name(request.topics)) {
    response.topics.push_back({wanted->name});
    std::vector<Assignment> added;
    const auto refusal = is_repeated ? named_twice() : plan_new_partitions(result, *wanted, added);
    refuse_if(response.topics.back(), refusal);
    if (refusal || request.validate_only) continue;
    add_to_summary(result, "add partitions to", wanted->name);
    add_partitions(result, wanted->name, added);
  }
  return response;
}

wire::DeleteTopicsResponse delete_topics(ControllerResult& result,
                                         const wire::DeleteTopicsRequest& request,
                                         std::int16_t version) {
  std::vector<wire::DeleteTopicsResponse::Topic> asked;
  asked.reserve(request.names.size() + request.topics.size());
  for (const std::string& name : request.names) asked.push_back({name});
  for (const auto& [name, id] : request.topics) asked.push_back({name, id});
  std::map<std::pair<std::optional<std::string>, Uuid>, int> mentions;
  std::erase_if(asked, [&](const auto& each) { return ++mentions[{each.name, each.id}] > 1; });

  const bool is_enabled = result.controller.settings.flag("delete.topic.enable");
  const Refusal disabled{version < 3 ? Error::kInvalidRequest : Error::kTopicDeletionDisabled,
                         "delete.topic.enable is false."};
  for (auto& answer : asked) {
    std::optional<Refusal> refusal;
    if (mentions[{answer.name, answer.id}] > 1) refusal = named_twice();
    if (!is_enabled) refusal = disabled;
    if (!refusal) refusal = find_topic_to_delete(result.image, answer);
    refuse_if(answer, refusal);
    if (refusal) continue;
    add_to_summary(result, "delete", *answer.name);
    result.add(record::RemoveTopic{answer.id});
  }
  return {.topics = asked};
}

}  // namespace brokerlab::kraft
