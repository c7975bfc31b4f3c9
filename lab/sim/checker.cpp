#include "lab/sim/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/log/segment.h"

namespace brokerlab::sim {
namespace {

std::int64_t number_in(const Event& event, std::string_view name) {
  return std::get<std::int64_t>(std::ranges::find(event.facts, name, &Fact::name)->value);
}

ReplicaView replica_in(const std::optional<BrokerView>& view, const TopicPartition& partition) {
  if (!view) return {};
  const auto replica = std::ranges::find(view->replicas, partition, &ReplicaView::partition);
  return replica == view->replicas.end() ? ReplicaView{} : *replica;
}

}  // namespace

StoredLog log_on(const Drive& drive, const TopicPartition& partition) {
  const std::string folder = to_string(partition) + '/';
  std::optional<Offset> start;
  Values values;
  for (const auto& [path, contents] : drive.files) {
    if (!path.starts_with(folder) || !path.ends_with(".log")) continue;
    if (!start) start = parse_offset_file_name(path.substr(folder.size()), ".log");
    values.merge(values_in(contents->bytes));
  }
  return {start.value_or(Offset{0}), std::move(values)};
}

void Checker::check_journal() {
  const std::vector<JournalEntry>& entries = cluster_.world().chronicle.entries();
  while (events_checked_ < entries.size()) {
    const auto& [id, time, actor, event] = entries[events_checked_++];
    if (event.kind == "controller-elected") {
      claim(fmt::format("controller in epoch {}", number_in(event, "controller_epoch")), actor);
    } else if (event.kind == "became-leader") {
      claim(fmt::format("leader of {} in epoch {}", to_string(*event.partition),
                        number_in(event, "leader_epoch")),
            actor);
    } else if (event.kind == "topic-deleted") {  // A namesake's epochs begin at 0 again.
      const std::string office = "leader of " + std::get<std::string>(event.facts.at(0).value);
      std::erase_if(holders_, [&](const auto& held) { return held.first.starts_with(office); });
    } else if (event.kind == "broker-starting") {
      registered_.erase(actor);
    } else if (event.kind == "broker-registered") {
      registered_.insert(actor);
    } else if ((event.kind == "log-truncated" && number_in(event, "committed") > 0) ||
               (event.kind == "start-refused" && registered_.contains(actor))) {
      throw Violation(event.text);
    }
  }
}

void Checker::check_records(const TopicPartition& partition,
                            const ModelProducer& idempotent_producer,
                            const ModelConsumer& consumer) {
  for (const auto& [offset, value] : idempotent_producer.acknowledged()) {
    witness(partition, offset, value, "the producer");
  }
  for (const auto& [offset, value] : consumer.read())
    witness(partition, offset, value, "the consumer");
  // A leader cannot tell where logs part below its own start. As in Kafka, a follower may keep
  // other records there, and its start then moves past them.
  Offset& retained_from = retained_from_[partition];
  for (const BrokerId broker : cluster_.ids()) {
    retained_from = std::max(retained_from, replica_in(cluster_.view(broker), partition).log_start);
  }
  std::map<BrokerId, StoredLog> logs;
  for (const BrokerId broker : cluster_.ids()) {
    const ReplicaView replica = replica_in(cluster_.view(broker), partition);
    const std::string name = actor_name(broker);
    logs[broker] = log_on(cluster_.drive(broker), partition);
    for (const auto& [offset, value] : logs[broker].values) {
      if (offset < retained_from || offset >= replica.high_watermark) continue;
      witness(partition, offset, value, name);
    }
  }
  const BrokerList isr = cluster_.state(partition)->isr;
  for (const BrokerId member : isr) {
    const auto& [start, held] = logs[member];
    for (const auto& [offset, value] : committed_[partition]) {
      if (offset < std::max(start, retained_from) || !value.starts_with(idempotent_producer.name()))
        continue;
      if (held.contains(offset) && held.at(offset) == value) continue;
      throw Violation(fmt::format("Broker {} is in the ISR of {}, but lacks '{}', committed at {}.",
                                  member, to_string(partition), value, offset));
    }
  }
  check_order(partition, idempotent_producer.name());
}

void Checker::claim(const std::string& office, const std::string& actor) {
  const std::string& holder = holders_.try_emplace(office, actor).first->second;
  if (holder != actor)
    throw Violation(fmt::format("{} and {} were both {}.", holder, actor, office));
}

void Checker::witness(const TopicPartition& partition, Offset offset, const std::string& value,
                      std::string_view who) {
  const std::string& known = committed_[partition].try_emplace(offset, value).first->second;
  if (known == value) return;
  throw Violation(fmt::format("'{}' was committed at {} of {}, but {} has '{}' there.", known,
                              offset, to_string(partition), who, value));
}

void Checker::check_order(const TopicPartition& partition, const std::string& producer) {
  const std::string prefix = producer + ' ';
  std::int64_t next = 0;
  for (const auto& [offset, value] : committed_[partition]) {
    if (!value.starts_with(prefix) || value == prefix + std::to_string(next++)) continue;
    throw Violation(fmt::format("{} has '{}' at {}, where that producer's record {} belongs.",
                                to_string(partition), value, offset, next - 1));
  }
}

}  // namespace brokerlab::sim
