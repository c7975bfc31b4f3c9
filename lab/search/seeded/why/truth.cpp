#include "lab/search/seeded/why/truth.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/log/records.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/replication/replica_manager.h"
#include "brokerd/server/node.h"
#include "brokerd/wire/produce.h"
#include "lab/cluster/protocol/call.h"
#include "lab/search/seeded/why/group_checks.h"

namespace brokerlab::sim {
namespace {

// The leader that a majority of the voters' processes name, in the same epoch.
BrokerId leader_of_majority(const Cluster& cluster) {
  std::map<std::pair<BrokerId, ControllerEpoch>, std::size_t> followers;
  for (const BrokerId voter : cluster.voters()) {
    const Node* const node = cluster.node(voter);
    if (node == nullptr || node->raft() == nullptr) continue;
    QuorumView view;
    node->raft()->fill_view(view);
    ++followers[{view.leader, view.epoch}];
  }
  for (const auto& [term, count] : followers) {
    const auto view = term.first != kNoBroker ? cluster.view(term.first) : std::nullopt;
    if (2 * count > cluster.voters().size() && view && view->is_controller &&
        view->controller_epoch == term.second)
      return term.first;
  }
  return kNoBroker;
}

MetadataImage true_image(const Simulation& simulation) {
  if (simulation.cluster.mode() == ClusterMode::kZooKeeper) return simulation.cluster.image();
  MetadataImage image = simulation.checker.committed_image().metadata();
  image.controller = leader_of_majority(simulation.cluster);
  return image;
}

}  // namespace

std::string to_string(const Trouble& trouble) {
  constexpr const char* kNames[] = {"a silent broker",
                                    "an offline partition",
                                    "a zombie",
                                    "a replica outside the ISR",
                                    "a write that fails",
                                    "an unreadable record",
                                    "a lost record",
                                    "a duplicate",
                                    "a move",
                                    "a deletion",
                                    "a stopped group",
                                    "a lost commit",
                                    "a fenced broker",
                                    "a quorum that cannot commit"};
  return fmt::format("{} ({}, broker {})", kNames[raw(trouble.kind)], to_string(trouble.partition),
                     trouble.broker);
}

Truth::Truth(Simulation& in) : simulation(in), faults(in.world.faults), image(true_image(in)) {
  simulation.clients().flush_ledgers();
}

bool Truth::runs(BrokerId broker) const {
  const Host* const host = simulation.cluster.host(broker);
  return host != nullptr && !host->loop.is_paused();
}

bool Truth::sends_heartbeats(BrokerId broker) const {
  if (!is_kraft()) return runs(broker) && faults.find_cut(raw(broker), shm::kRegistry) == nullptr;
  if (!runs(broker) || !simulation.cluster.is_broker(broker)) return runs(broker);
  if (waits_to_register(broker)) return false;
  if (image.controller != kNoBroker) return reaches(broker, image.controller);
  const BrokerList others = without(simulation.cluster.voters(), broker);
  return others.empty()
             ? !faults.outage
             : std::ranges::any_of(others, [&](BrokerId voter) { return reaches(broker, voter); });
}

bool Truth::reaches(BrokerId node, BrokerId controller) const {
  return faults.reaches_controller(raw(node), raw(controller), simulation.world.voters);
}

bool Truth::has_majority(BrokerId voter, const std::function<bool(BrokerId)>& test) const {
  const BrokerList& voters = simulation.cluster.voters();
  const auto timer = [&](BrokerId id, const char* key) {
    return Milliseconds{std::stoll(simulation.cluster.machine(id).settings.at(key))};
  };
  const auto is_heard = [&](BrokerId id) {
    const shm::Fault* const slow = faults.find(shm::Fault::Kind::kSlow, raw(id));
    if (slow == nullptr || voters.size() == 1) return runs(id);
    return runs(id) && Duration{slow->delay_ns} < timer(id, "controller.quorum.request.timeout.ms");
  };
  const auto writes_in_time = [&](BrokerId id) {
    const shm::Fault* const slow = faults.find(shm::Fault::Kind::kDiskSlow, raw(id));
    return slow == nullptr || slow->after_bytes > 0 ||
           Duration{slow->delay_ns} < 2 * timer(id, "controller.quorum.fetch.timeout.ms");
  };
  const auto count = std::ranges::count_if(voters, [&](BrokerId other) {
    return is_heard(other) && (other == voter || (writes_in_time(other) && test(other)));
  });
  return is_heard(voter) && 2 * count > std::ssize(voters);
}

bool Truth::can_commit() const {
  return image.controller != kNoBroker && has_majority(image.controller, [&](BrokerId other) {
           return reaches(other, image.controller);
         });
}

bool Truth::is_fenced(BrokerId broker) const {
  const kraft::Registration* const registration =
      simulation.checker.committed_image().registration(broker);
  return registration != nullptr && registration->is_fenced;
}

bool Truth::waits_to_register(BrokerId broker) const {
  if (!is_kraft() || !runs(broker) || !simulation.cluster.is_broker(broker)) return false;
  const auto view = simulation.cluster.view(broker);
  return !view || view->epoch == kNoBrokerEpoch;
}

std::optional<Duration> Truth::session_left(BrokerId broker) const {
  if (!can_commit()) return std::nullopt;
  const std::vector<SessionView> sessions =
      simulation.cluster.view(image.controller)->quorum->sessions;
  const auto session = std::ranges::find(sessions, broker, &SessionView::broker);
  if (session == sessions.end()) return std::nullopt;
  const Instant deadline{std::chrono::nanoseconds{session->deadline_ns}};
  return std::max(deadline - simulation.clock().now(), Duration::zero());
}

bool Truth::is_offline(const PartitionImage& partition) const {
  return !image.brokers.contains(partition.leader());
}

const Partition* Truth::replica(BrokerId broker, const TopicPartition& id) const {
  const ReplicaManager* const replicas = simulation.cluster.replicas(broker);
  if (replicas == nullptr) return nullptr;
  const auto found = replicas->partitions().find(id);
  return found != replicas->partitions().end() ? &found->second : nullptr;
}

const Partition* Truth::leader(const TopicPartition& id) const {
  const PartitionImage* const partition = image.find(id);
  const Partition* const own = partition != nullptr ? replica(partition->leader(), id) : nullptr;
  return own != nullptr && own->is_leader() ? own : nullptr;
}

const Truth::Copies& Truth::copies(BrokerId broker, const TopicPartition& id) const {
  const auto [entry, is_new] = copies_.try_emplace({broker, id});
  if (!is_new) return entry->second;
  LogMirror mirror(simulation.cluster.machine(broker).drive, id);
  const StoredRecords& records = mirror.records();
  for (Offset offset = records.start; offset < records.end(); offset = offset + 1) {
    const StoredRecord* const record = records.at(offset);
    if (record != nullptr && record->id.run != 0) entry->second[record->id].push_back(offset);
  }
  return entry->second;
}

const lab::Ledger& Truth::ledger(const std::string& topic) const {
  const auto [entry, is_new] = ledgers_.try_emplace(topic);
  if (is_new)
    entry->second =
        lab::read_ledger(lab::ledger_folder(simulation.folder(), image.topics.at(topic).id));
  return entry->second;
}

std::map<lab::RecordId, Offset> Truth::acknowledged(const TopicPartition& id) const {
  std::map<lab::RecordId, Offset> found;
  for (const auto& [number, run] : ledger(id.topic)) {
    for (std::int64_t index = 0; index < std::ssize(run.writes); ++index) {
      const lab::LedgerWrite& write = run.writes[index];
      if (write.partition == id.index && write.fate == lab::Fate::kAcked)
        found[{number, index}] = write.offset;
    }
  }
  return found;
}

std::int64_t Truth::lost(const TopicPartition& id) const {
  if (leader(id) == nullptr) return 0;
  const auto& kept = copies(leader(id)->leader(), id);
  return std::ranges::count_if(acknowledged(id), [&](const auto& write) {
    const lab::RecordId& record = write.first;
    return !kept.contains(record) &&
           ledger(id.topic).at(record.run).writes[record.index].settled_at <= audited_at;
  });
}

std::int64_t Truth::above_high_watermark(const TopicPartition& id, Duration age_min) const {
  if (leader(id) == nullptr) return 0;
  const auto& kept = copies(leader(id)->leader(), id);
  return std::ranges::count_if(acknowledged(id), [&](const auto& write) {
    const lab::RecordId& record = write.first;
    const Instant answered = ledger(id.topic).at(record.run).writes[record.index].settled_at;
    return kept.contains(record) && kept.at(record).front() >= leader(id)->log().high_watermark() &&
           (age_min == Duration::zero() ||
            answered <= std::min(audited_at, simulation.clock().now() - age_min));
  });
}

void Truth::add_troubles(const PartitionImage& partition, std::set<Trouble>& found) const {
  using enum Trouble::Kind;
  const TopicPartition& id = partition.id;
  if (is_offline(partition)) found.insert({kOffline, id});
  if (partition.assignment.is_moving()) found.insert({kMoving, id});
  for (const BrokerId broker : partition.replicas()) {
    if (partition.state && !contains(partition.state->isr, broker))
      found.insert({kOutsideIsr, id, broker});
  }
  for (const BrokerId broker : without(simulation.cluster.ids(), partition.leader())) {
    if (replica(broker, id) != nullptr && replica(broker, id)->is_leader())
      found.insert({kZombie, id, broker});
  }
  if (leader(id) == nullptr || id.topic == kOffsetsTopic) return;
  if (lost(id) > 0) found.insert({kLost, id});
  if (above_high_watermark(id, simulation.clock().units().session / 2) > 0)
    found.insert({kUnreadable, id});
  if (std::ranges::any_of(copies(partition.leader(), id),
                          [](const auto& record) { return record.second.size() > 1; }))
    found.insert({kDuplicated, id});
}

std::set<Trouble> Truth::troubles() const {
  std::set<Trouble> found;
  for (const BrokerId broker : simulation.cluster.ids()) {
    if (!sends_heartbeats(broker)) found.insert({.kind = Trouble::Kind::kSilent, .broker = broker});
    if (is_fenced(broker)) found.insert({.kind = Trouble::Kind::kFenced, .broker = broker});
  }
  if (is_kraft() && !can_commit()) found.insert({Trouble::Kind::kNoController});
  for (const PartitionImage* partition : image.partitions()) add_troubles(*partition, found);
  for (const auto& [name, topic] : image.hidden_topics)
    found.insert({Trouble::Kind::kDeleting, {name, 0}});
  if (has_lost_commits(*this)) found.insert({Trouble::Kind::kCommitsLost});
  return found;
}

bool try_write(Simulation& simulation, lab::Context& context, const TopicPartition& id) {
  const lab::Snapshot cluster = simulation.snapshot();
  const lab::BrokerStatus* const leader = cluster.find(cluster.partition(id).leader());
  if (leader == nullptr || leader->state == lab::ProcessState::kStopped) return false;
  const Duration patience = context.units().session / 4;
  // The empty id keeps the record out of the audit: it is neither in a ledger nor an outsider's.
  const std::vector<Record> records = {
      {.timestamp = simulation.cluster.clients().loop.unix_time_ms(),
       .value = "probe",
       .headers = {{kRecordIdHeader, ""}}}};
  const wire::ProduceRequest request{
      .acks = wire::kAcksAll,
      .timeout_ms = lab::in_milliseconds(patience),
      .topics = {{id.topic, {{id.index, build_batch({}, records)}}}}};
  try {
    return lab::call(context, *leader, request, {patience}).topics.at(0).partitions.at(0).error ==
           Error::kNone;
  } catch (const lab::NoAnswer&) {
    return false;
  }
}

}  // namespace brokerlab::sim
