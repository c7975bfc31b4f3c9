#include "lab/script/possible_answers.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "brokerd/base/text.h"
#include "lab/explain/facts/query.h"
#include "lab/script/step.h"

namespace brokerlab::lab {
namespace {

// What the leaders hold, committed or not. Nothing if a partition has no running leader.
std::optional<std::int64_t> records_at_leaders(const Snapshot& cluster, const TopicStatus& topic) {
  std::int64_t records = 0;
  for (const PartitionStatus& partition : topic.partitions) {
    const ReplicaView* const leader = cluster.replica(partition.leader(), partition.partition);
    if (leader == nullptr) return std::nullopt;
    records += raw(leader->log_end) - raw(leader->log_start);
  }
  return records;
}

// Null unless the fact counts records of a topic that is known. A group may read any topic.
const TopicStatus* topic_counted_by(const Query& query, const Snapshot& cluster) {
  const std::string& fact = query.fact->name;
  const TopicStatus* found = nullptr;
  for (const auto& [name, topic] : cluster.topics) {
    if ((fact == "readable" || fact == "read-committed" || fact == "lost") &&
        name == query.subject.topic)
      return &topic;
    if (fact != "consumed" || name.starts_with("__")) continue;
    if (found != nullptr) return nullptr;
    found = &topic;
  }
  return found;
}

// For a fact of a partition, its replicas. Empty if that partition does not exist yet.
BrokerList all_nodes_for(const Query& query, const Snapshot& cluster) {
  const TopicPartition& wanted = query.subject.partition;
  BrokerList all;
  if (wanted.topic.empty() && query.fact->name != "controllers") {
    for (const BrokerStatus& broker : cluster.brokers) all.push_back(broker.id);
  } else if (const auto topic = cluster.topics.find(wanted.topic); topic != cluster.topics.end()) {
    for (const PartitionStatus& partition : topic->second.partitions) {
      if (partition.partition == wanted) all = partition.assignment.replicas;
    }
  }
  return all;
}

}  // namespace

void add_possible_answers(AnswerForm& form, const std::string& fact, const Snapshot& cluster) {
  using enum AnswerForm::Kind;
  const Query query = parse_query(fact);
  if (form.kind == kNumber) {
    form.may_be_negative = query.fact->name == "metric";
    const TopicStatus* const topic = topic_counted_by(query, cluster);
    const auto records = topic == nullptr ? std::nullopt : records_at_leaders(cluster, *topic);
    if (records.value_or(0) > 0) form.all = {records.value_or(0)};
  }
  if (form.kind != kNode && form.kind != kNodeSet && form.kind != kNodeList) return;
  const bool may_be_a_controller = query.fact->name.starts_with("controller");
  for (const BrokerStatus* const node : cluster.nodes()) {
    if (node->is_broker || may_be_a_controller) form.ids.insert(raw(node->id));
  }
  if (form.kind != kNodeSet) return;
  for (const BrokerId id : all_nodes_for(query, cluster)) form.all.push_back(raw(id));
}

// It goes by the words alone, because a later line cannot be parsed before its variables are set.
void allow_nodes_to_come(AnswerForm& form, const std::vector<SourceLine>& lines, int asked_at) {
  for (const auto& [number, line] : lines) {
    if (number <= asked_at || first_word(line) == "say") continue;
    if (form.ids.empty() || first_word(line) == "expect") return;
    std::string text = lower_case(line);
    std::ranges::replace_if(
        text, [](char mark) { return std::string_view(",\t\"'").find(mark) != std::string::npos; },
        ' ');
    const std::vector<std::string_view> words = split(text, ' ');
    const bool starts = std::ranges::count(words, "start") > 0;
    if (std::ranges::count(words, "up") > 0 || (starts && text.find('$') != std::string::npos)) {
      form.ids.clear();
    } else if (starts) {
      for (const std::string_view word : words) {
        if (const auto id = parse_integer(word)) form.ids.insert(*id);
      }
    }
  }
}

}  // namespace brokerlab::lab
