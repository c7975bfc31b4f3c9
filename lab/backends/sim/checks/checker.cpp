#include "lab/backends/sim/checks/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/coordinator/group_rules.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/replication/replica_manager.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

constexpr const char* kUncleanKey = "unclean.leader.election.enable";

bool turns_on(const Properties& settings, const std::string& flag) {
  return settings.contains(flag) && lower_case(settings.at(flag)) == "true";
}

// Of /brokers/topics/T/partitions/P/state.
std::optional<TopicPartition> partition_of_state(std::string_view path) {
  const auto parts = split(path, '/');
  if (parts.size() != 7 || parts[6] != "state") return std::nullopt;
  return TopicPartition{std::string(parts[3]), std::int32_t(parse_integer(parts[5]).value_or(0))};
}

// Any broker may create a topic.
bool is_the_controllers_to_make(const shm::Op& op) {
  return op.kind != shm::Op::Kind::kCreate &&
         (op.path == znode::kProducerIdBlock || op.path.starts_with(znode::kTopics));
}

}  // namespace

Checker::Checker(Cluster& cluster) : cluster_(cluster) {
  cluster.after_task = std::bind_front(&Checker::after_task, this);
  cluster.on_add = [this](BrokerId id, Cluster::Machine& machine) {
    machine.drive.on_change = std::bind_front(&Checker::note_file_change, this, id);
  };
  cluster.world().registry.on_commit = std::bind_front(&Checker::check_transaction, this);
}

PartitionChecker* Checker::find(const TopicPartition& id) {
  const auto found = partitions_.find(id);
  return found == partitions_.end() ? nullptr : &found->second;
}

bool Checker::any_broker_has(const std::string& flag) {
  return std::ranges::any_of(
      cluster_.ids(), [&](BrokerId id) { return turns_on(cluster_.machine(id).settings, flag); });
}

void Checker::note_file_change(BrokerId broker, const std::string& path,
                               std::string_view appended) {
  const std::size_t slash = path.find('/');
  if (slash != std::string::npos && !path.ends_with(".log")) return;
  const auto found = by_folder_.find(std::string_view(path).substr(0, slash));
  if (found == by_folder_.end()) return;
  found->second->note_file_change(broker, appended);
  if (appended.empty()) rewritten_.emplace_back(broker, found->second);
}

void Checker::before_disk_loss(BrokerId broker) {
  for (auto& [id, partition] : partitions_) partition.before_disk_loss(broker);
}

void Checker::after_task(const Host& host, const ReplicaManager* replicas) {
  const std::vector<JournalEntry>& entries = cluster_.world().journal.entries();
  while (events_checked_ < entries.size()) check_event(entries[events_checked_++]);
  if (replicas != nullptr) {
    if (replicas->controller_epoch() <
        std::exchange(obeyed_[host.id], replicas->controller_epoch())) {
      verdict_.fail("stale-controller",
                    fmt::format("Broker {} obeys the controller of epoch {}, after a later one.",
                                host.id, replicas->controller_epoch()));
    }
    for (const auto& [id, partition] : replicas->partitions()) {
      // After its disk has failed, a follower's memory is ahead of its files, and nobody will ask.
      if (host.disk.failure() && !partition.is_leader()) continue;
      PartitionChecker* const checker = find(id);
      // A broker that was moved off a topic unawares keeps its replica when the name is used again.
      if (checker != nullptr && partition.log().topic_id() == topic_ids_[id.topic]) {
        checker->check_replica(host.id, partition);
      }
    }
  }
  for (const auto& [broker, checker] : rewritten_) checker->check_drive(broker);
  rewritten_.clear();
  if (verdict_.violation && !std::exchange(has_thrown_, true)) {
    throw std::runtime_error(
        fmt::format("The invariant {} is broken, which is a bug in Brokerlab. {}",
                    verdict_.violation->invariant, verdict_.violation->text));
  }
}

void Checker::check_event(const JournalEntry& entry) {
  const auto& [id, time, actor, event] = entry;
  if (event.kind == "controller-elected") {
    const std::int64_t epoch = elected_in_[actor] = lab::number_of(event, "controller_epoch");
    if (const std::string& first = controllers_.try_emplace(epoch, actor).first->second;
        first != actor) {
      verdict_.fail("one-controller", fmt::format("{} and {} were both the controller in epoch {}.",
                                                  first, actor, epoch));
    }
  } else if (event.kind == "election-requested") {
    unclean_allowed_ |= lab::fact_of<std::string>(event, "type") == "unclean";
  } else if (event.kind == "broker-starting") {
    registered_.erase(actor);
    obeyed_.erase(lab::subject_of(entry));
  } else if (event.kind == "broker-registered") {
    registered_.insert(actor);
  } else if (event.kind == "start-refused" && registered_.contains(actor)) {
    verdict_.fail("recovery", event.text);
  }
}

void Checker::check_transaction(const shm::Transaction& transaction) {
  for (const shm::Op& op : transaction.ops) {
    if (op.kind == shm::Op::Kind::kCheck) continue;
    if (op.path.starts_with("/config/")) {
      unclean_allowed_ |=
          turns_on(znode::parse_config(op.data).value_or(Properties{}), kUncleanKey);
    }
    const auto id = partition_of_state(op.path);
    if (id || is_the_controllers_to_make(op)) check_writer(transaction, op.path);
    if (!id && op.kind == shm::Op::Kind::kSet && op.path.starts_with(znode::kTopics)) {
      note_assignments(op.path.substr(op.path.rfind('/') + 1), op.data);
    }
    if (op.kind == shm::Op::Kind::kCreate) {
      const std::string name = op.path.substr(op.path.rfind('/') + 1);
      if (op.path == znode::topic(name)) topic_ids_[name] = znode::parse_topic(op.data).value().id;
      if (op.path == znode::deletion_mark(name)) forget(name);
    }
    if (!id || op.kind == shm::Op::Kind::kDelete ||
        cluster_.world().registry.tree().find(znode::deletion_mark(id->topic)) != nullptr) {
      continue;
    }
    PartitionChecker& checker = partitions_.try_emplace(*id, cluster_, verdict_, *id).first->second;
    by_folder_[to_string(*id)] = &checker;
    if (any_broker_has("lab.history.truncate.to.high.watermark"))
      checker.allow(Cause::kOldTruncation);
    checker.check_recorded(znode::parse_partition_state(op.data, 0).value(),
                           unclean_allowed_ || any_broker_has(kUncleanKey));
  }
}

// From the moment that its deletion is asked for, a topic's replicas may drop their records.
void Checker::forget(const std::string& topic) {
  std::erase_if(commits_, [&](const auto& entry) { return entry.first.second.topic == topic; });
  std::erase_if(partitions_, [&](const auto& partition) {
    if (partition.first.topic != topic) return false;
    std::erase_if(rewritten_, [&](const auto& entry) { return entry.second == &partition.second; });
    by_folder_.erase(to_string(partition.first));
    return true;
  });
}

void Checker::note_assignments(const std::string& topic, const std::string& payload) {
  std::int32_t index = 0;
  const TopicInfo info = znode::parse_topic(payload).value();
  for (const Assignment& assignment : info.partitions) {
    if (PartitionChecker* const checker = find({topic, index++})) {
      checker->note_replicas(assignment.replicas);
    }
  }
}

void Checker::check_writer(const shm::Transaction& transaction, const std::string& path) {
  const shm::Tree& tree = cluster_.world().registry.tree();
  const std::string& writer = tree.sessions().at(transaction.session).owner;
  const std::string& epoch = tree.find(znode::kControllerEpoch)->data;
  if (std::to_string(elected_in_[writer]) == epoch) return;
  verdict_.fail("stale-controller",
                fmt::format("{}, the controller of epoch {}, changes {} in epoch {}.", writer,
                            elected_in_[writer], path, epoch));
}

void Checker::check_told(std::string_view client, const TopicPartition& id, const Testimony& answer,
                         Offset offset, const lab::RecordId& record) {
  if (PartitionChecker* const checker = find(id))
    checker->check_told(answer, offset, record, client);
}

// The model producer leaves no gap in its sequence.
void Checker::check_refused(const TopicPartition& id, const Testimony& answer, Error error) {
  if (error != Error::kOutOfOrderSequenceNumber || find(id) == nullptr ||
      !find(id)->vouches_for(answer))
    return;
  verdict_.fail("once-in-order",
                fmt::format("Broker {} refuses an idempotent producer's next batch for {}: {}.",
                            answer.broker, to_string(id), to_string(error)));
}

void Checker::note_commit_sent(const std::string& group, const TopicPartition& id, Offset offset) {
  commits_[{group, id}].unanswered.insert(offset);
}

void Checker::note_commit_acknowledged(const std::string& group, const TopicPartition& id,
                                       Offset offset) {
  Commits& commits = commits_[{group, id}];
  commits.unanswered.extract(offset);
  commits.acknowledged = offset;
  commits.acknowledged_at = cluster_.world().scheduler.now();
}

void Checker::check_committed_offset(const std::string& group, const TopicPartition& id,
                                     const Testimony& answer, Offset offset) {
  const Commits& commits = commits_[{group, id}];
  if (offset == commits.acknowledged || commits.unanswered.contains(offset) ||
      commits.acknowledged_at >= answer.asked_at)
    return;
  const auto count =
      std::ssize(cluster_.world().registry.tree().children(znode::partitions(kOffsetsTopic)));
  const PartitionChecker* const home =
      find({kOffsetsTopic, offsets_partition_for(group, std::int32_t(count))});
  if (home == nullptr || !home->vouches_for(answer)) return;
  verdict_.fail(
      "offsets-survive",
      fmt::format(
          "Group '{}' committed offset {} for {}, but its coordinator, broker {}, now says {}.",
          printable(group), commits.acknowledged, to_string(id), answer.broker, offset));
}

const Verdict& Checker::verdict() {
  for (auto& [id, partition] : partitions_) partition.tally_losses();
  return verdict_;
}

}  // namespace brokerlab::sim
