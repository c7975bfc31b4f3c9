#include "lab/explain/replay/replayed_cluster.h"

#include <algorithm>

#include "brokerd/events/reader.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/replay/replayed_quorum.h"

namespace brokerlab::lab {
namespace {

constexpr std::int32_t kReplayedPartitionsMax = 10'000;

void end_process(BrokerStatus& broker) {
  broker.state = ProcessState::kStopped;
  if (broker.view) broker.last_view = std::exchange(broker.view, std::nullopt);
}

void begin_process(BrokerStatus& broker) {
  end_process(broker);
  broker.state = ProcessState::kRunning;
  broker.view = BrokerView{.state = BrokerState::kStarting,
                           .replicas = broker.last_view.value_or(BrokerView{}).replicas};
  for (ReplicaView& log : broker.view->replicas) {
    log.role = Role::kNone;
    log.leader = kNoBroker;
  }
}

void end_session(Snapshot& cluster, BrokerStatus& broker) {
  broker.registered = false;
  broker.session.reset();
  if (cluster.controller == broker.id) cluster.controller = kNoBroker;
}

ReplicaView& log_in(BrokerView& view, const TopicPartition& partition) {
  std::vector<ReplicaView>& all = view.replicas;
  const auto place = std::ranges::lower_bound(all, partition, {}, &ReplicaView::partition);
  const bool has_it = place != all.end() && place->partition == partition;
  return has_it ? *place : *all.insert(place, {.partition = partition});
}

void set_end(ReplicaView& log, Offset end) {
  log.log_end = end;
  log.high_watermark = std::min(log.high_watermark, end);
  std::erase_if(log.epochs, [&](const EpochView& epoch) { return epoch.start >= end; });
}

bool is_unhindered(const Snapshot& cluster, BrokerId id) {
  const BrokerStatus* const broker = cluster.find(id);
  return broker != nullptr && broker->state == ProcessState::kRunning &&
         std::ranges::none_of(cluster.faults.faults, [&](const shm::Fault& fault) {
           return fault.kind != shm::Fault::Kind::kCut && fault.subject == raw(id);
         });
}

void add_outside_traffic(std::vector<ProducerCounts>& producers, const Traffic& traffic) {
  constexpr std::size_t kReplayedProducersMax = 16;  // No recording that ctl makes has as many.
  for (ProducerCounts& producer : producers) {
    if (producer.client != traffic.client || producer.acks != traffic.acks) continue;
    producer.acked += traffic.acked;
    return;
  }
  if (producers.size() == kReplayedProducersMax) return;
  producers.push_back({traffic.client.value_or(""), traffic.acks, traffic.acked});
}

}  // namespace

ReplayedCluster::ReplayedCluster(const Recording& recording)
    : session_(recording.session), is_combined_(recording.is_combined), racks_(recording.racks) {
  Snapshot& cluster = page_.cluster;
  if (!recording.voters.empty()) cluster.mode = ClusterMode::kKraft;
  for (const BrokerId id : recording.voters) {
    cluster.controllers.push_back({.id = id, .is_broker = is_combined_, .is_voter = true});
  }
  if (is_combined_) cluster.brokers = cluster.controllers;
}

BrokerStatus& ReplayedCluster::broker(BrokerId id) {
  Snapshot& cluster = page_.cluster;
  const bool is_only_controller = !is_combined_ && contains(cluster.voters(), id);
  std::vector<BrokerStatus>& all = is_only_controller ? cluster.controllers : cluster.brokers;
  const auto place = std::ranges::lower_bound(all, id, {}, &BrokerStatus::id);
  return place != all.end() && place->id == id ? *place : *all.insert(place, {.id = id});
}

PartitionStatus* ReplayedCluster::record_of(const TopicPartition& partition) {
  const auto topic = page_.cluster.topics.find(partition.topic);
  if (topic == page_.cluster.topics.end() || partition.index < 0) return nullptr;
  std::vector<PartitionStatus>& all = topic->second.partitions;
  return partition.index < std::ssize(all) ? &all[partition.index] : nullptr;
}

// Null unless that broker runs.
ReplicaView* ReplayedCluster::log_on(BrokerId id, const TopicPartition& partition) {
  if (page_.cluster.find(id) == nullptr || !broker(id).view) return nullptr;
  return &log_in(*broker(id).view, partition);
}

void ReplayedCluster::expect_expiry(const JournalEntry& expiry) {
  const BrokerId id = expiry.event.broker.value_or(kNoBroker);
  if (page_.cluster.find(id) == nullptr || !broker(id).session) return;
  // ZooKeeper's tick adds half a session at most. A longer silence had an outage in it.
  const Duration silence = expiry.time - page_.cluster.now;
  if (silence <= session_ + session_ / 2)
    broker(id).session->left = std::max(silence, Duration::zero());
}

// The time left in a session falls only while its broker is silent and the registry is up.
void ReplayedCluster::pass_time(Instant time) {
  Snapshot& cluster = page_.cluster;
  const Duration passed = std::max(time - cluster.now, Duration::zero());
  cluster.now += passed;
  for (BrokerStatus& each : cluster.brokers) {
    if (!each.session || cluster.sessions_stand_still()) continue;
    Duration& left = each.session->left;
    left = renews_session(cluster, each) ? session_ : std::max(left - passed, Duration::zero());
  }
}

const PageSnapshot& ReplayedCluster::snapshot_at(Instant time) {
  pass_time(time);
  for (BrokerStatus& each : page_.cluster.brokers) {
    if (racks_.contains(each.id)) each.rack = racks_.at(each.id);
  }
  if (is_combined_) {
    for (BrokerStatus& voter : page_.cluster.controllers) voter = broker(voter.id);
  }
  return page_;
}

// What each kind of event changes. The fault table is not here: see replay_faults.
struct ReplayedCluster::EventReader {
  // These change nothing that is drawn, or only the fault table, or only by their PartitionChange.
  // Those of KRaft mode are in replayed_quorum.cpp.
  using PassedOver = event::Kinds<
      event::PreVoteStarted, event::CandidacyStarted, event::VoteGranted, event::VoteRefused,
      event::ControllerFound, event::MetadataAppended, event::MetadataTruncated,
      event::MetadataSnapshotFetched, event::BrokerFenced, event::BrokerUnfenced,
      event::BrokerShuttingDown, event::RegistrationRefused, event::UncleanShutdownDetected,
      event::ElrChanged, event::ReplicaSetAside, event::LogRecovered, event::SessionLost,
      event::ShutdownRequested, event::ShutdownTryFailed, event::Crashed, event::Warning,
      event::ReachabilityReported, event::ControllerFenced, event::BrokerJoined, event::BrokerLeft,
      event::LeaderElected, event::ReplicaOffline, event::PartitionOffline, event::ElectionFailed,
      event::IsrShrunk, event::IsrExpanded, event::RequestUndelivered, event::ReassignmentStarted,
      event::ReassignmentFinished, event::LeaderEpochRaised, event::IsrShrinkProposed,
      event::IsrChangeRefused, event::FollowerFenced, event::RecordsDeleted, event::LogCompacted,
      event::ProducersExpired, event::GroupCreated, event::GroupLoaded, event::GroupUnloaded,
      event::MemberJoined, event::MemberReplaced, event::MemberLeft, event::MemberExpired,
      event::MemberDropped, event::RebalanceStarted, event::GenerationStarted, event::GroupStable,
      event::GroupEmpty, event::MemberRejoined, event::CommitFailed, event::OffsetsRewound,
      event::OffsetsDeleted, event::GroupDeleted, event::OffsetsTopicNeeded,
      event::OffsetsTopicRefused, event::ProducerInitialized, event::TransactionChanged,
      event::ProducerFenced, event::ProducerRefused, event::TransactionLoaded,
      event::TransactionUnloaded, event::TransactionalIdExpired, event::MarkerRefused,
      event::TransactionTopicNeeded, event::TransactionTopicRefused, event::Start, event::Stop,
      event::Isolate, event::Cut, event::Split, event::Slow, event::DiskFault, event::Trap,
      event::Outage, event::Heal, event::Glitch, event::Speed, event::TopicRequested,
      event::PartitionsRequested, event::DeletionRequested, event::ConfigRequested,
      event::ElectionRequested, event::ReassignmentRequested, event::ThrottleRequested,
      event::ThrottleLifted, event::LoadStarted, event::LoadStopped, event::WriterReplaced,
      event::App, event::Hidden, event::ClientAction, event::ClientSession, event::ClientHolds,
      event::ClientWatches, event::ClientNotified, event::ClientRefused, event::ResourceWrite>;

  // Processes and sessions.
  void on(const event::BrokerStarting& /*event*/) {
    if (subject != nullptr) begin_process(*subject);
  }
  void on(const event::Kill& /*event*/) { end_subject(); }
  void on(const event::Powercut& /*event*/) { end_subject(); }
  void on(const event::BrokerHalted& /*event*/) { end_subject(); }
  void on(const event::StartRefused& /*event*/) { end_subject(); }
  void on(const event::BrokerStopped& /*event*/) {
    end_subject();
    if (subject != nullptr && !cluster.is_kraft()) end_session(cluster, *subject);
  }
  void on(const event::Pause& /*event*/) {
    if (subject_runs()) subject->state = ProcessState::kPaused;
  }
  void on(const event::Resume& /*event*/) {
    if (subject_runs()) subject->state = ProcessState::kRunning;
  }
  void on(const event::TrapSprung& /*event*/) {
    const auto trap =
        std::ranges::find(cluster.faults.faults, entry.event.cause, &shm::Fault::cause);
    if (trap == cluster.faults.faults.end()) return;
    if (trap->action == shm::Fault::Action::kKill) on(event::Kill{});
    if (trap->action == shm::Fault::Action::kPause) on(event::Pause{});
  }
  void on(const event::Wipe& /*event*/) {
    if (subject != nullptr) subject->last_view.reset();
  }
  void on(const event::Swap& /*event*/) {
    if (subject == nullptr) return;
    const BrokerId first = std::exchange(replay.first_of_swap_, subject->id);
    if (first == kNoBroker) return;
    std::swap(replay.broker(first).last_view, subject->last_view);
    replay.first_of_swap_ = kNoBroker;
  }
  void on(const event::BrokerRegistered& /*event*/) {
    if (subject_runs()) subject->view->state = BrokerState::kRunning;
    if (subject == nullptr || cluster.is_kraft()) return;
    subject->registered = true;
    subject->session = shm::SessionStatus{.timeout = replay.session_, .left = replay.session_};
  }
  void on(const event::SessionExpired& /*event*/) {
    if (subject != nullptr && !cluster.is_kraft()) end_session(cluster, *subject);
  }
  void on(const event::ZnodeChanged& change) {
    if (change.action != "delete") return;
    if (subject != nullptr) subject->registered = false;
    if (change.path == znode::kController) cluster.controller = kNoBroker;
  }

  // The controller.
  void on(const event::ControllerElected& election) {
    if (subject == nullptr) return;
    if (subject_runs()) subject->view->is_controller = true;
    cluster.controller = subject->id;
    cluster.controller_epoch = election.controller_epoch;
  }
  void on(const event::ControllerResigned& /*event*/) {
    if (subject_runs()) subject->view->is_controller = false;
  }
  void on(const event::TopicDeleting& deletion) { cluster.topics.erase(deletion.topic); }
  void on(const event::TopicDeleted& deletion) { cluster.topics.erase(deletion.topic); }

  // Replicas.
  void on(const event::BecameLeader& role) {
    ReplicaView* const log = own_log();
    if (log == nullptr) return;
    change_role(*log, Role::kLeader, subject->id, role.leader_epoch, role.log_end);
  }
  void on(const event::BecameFollower& role) {
    ReplicaView* const log = own_log();
    if (log == nullptr) return;
    change_role(*log, Role::kFollower, role.leader, role.leader_epoch, role.log_end);
  }
  void on(const event::LogTruncated& truncation) {
    if (ReplicaView* const log = own_log()) set_end(*log, truncation.to);
  }
  void on(const event::LogRestarted& restart) {
    if (ReplicaView* const log = own_log()) set_end(*log, restart.to);
  }
  void on(const event::ReplicaDeleted& /*event*/) {
    if (ReplicaView* const log = own_log()) *log = {.partition = *entry.event.partition};
  }
  void on(const event::IsrExpandProposed& /*event*/) {
    if (!entry.event.partition) return;
    const BrokerId leader = broker_of_actor(entry.actor).value_or(kNoBroker);
    if (const ReplicaView* const log = replay.log_on(leader, *entry.event.partition)) {
      replay.copy_from_leader(*entry.event.partition, subject_of(entry), log->log_end);
      // The reply to its fetch has told the follower the high watermark too.
      const Offset committed = log->high_watermark;
      if (ReplicaView* const copy = replay.log_on(subject_of(entry), *entry.event.partition))
        copy->high_watermark = std::max(copy->high_watermark, std::min(committed, copy->log_end));
    }
  }

  // The whole lab.
  void on(const event::Freeze& /*event*/) { cluster.frozen = true; }
  void on(const event::Thaw& /*event*/) { cluster.frozen = false; }
  void on(const event::LabUp& /*event*/) { end_everything(); }
  void on(const event::LabDown& /*event*/) { end_everything(); }

  [[nodiscard]] bool subject_runs() const { return subject != nullptr && subject->view; }
  void end_subject() {
    if (subject != nullptr) end_process(*subject);
  }
  void end_everything() {
    cluster.frozen = false;
    for (BrokerStatus& each : cluster.brokers) {
      end_process(each);
      if (!cluster.is_kraft()) end_session(cluster, each);
    }
    for (BrokerStatus& each : cluster.controllers) end_process(each);
  }

  // Null unless a running broker has recorded this event about its own replica.
  [[nodiscard]] ReplicaView* own_log() {
    if (!subject_runs() || !entry.event.partition || entry.actor != actor_name(subject->id))
      return nullptr;
    return replay.log_on(subject->id, *entry.event.partition);
  }

  void change_role(ReplicaView& log, Role role, BrokerId leader, LeaderEpoch epoch, Offset end) {
    replay.copy_from_leader(*entry.event.partition, subject->id, end);
    // A leader's log has grown in its own epoch, even if no client of ours saw that.
    if (end < log.log_end || log.role != Role::kLeader) set_end(log, end);
    log.log_end = end;
    log.role = role;
    log.leader = leader;
    log.leader_epoch = epoch;
    if (role == Role::kLeader) log.epochs.push_back({epoch, end});
    if (log.epochs.size() > kEpochsViewedMax) log.epochs.erase(log.epochs.begin());
  }

  ReplayedCluster& replay;
  Snapshot& cluster;
  const JournalEntry& entry;
  BrokerStatus* subject;  // The broker that the event is about, or null.
};

void ReplayedCluster::play(const JournalEntry& entry) {
  pass_time(entry.time);
  const BrokerId id = subject_of(entry);
  const bool is_about_a_broker = id >= BrokerId{0} && raw(id) <= kBrokerIdMax;
  EventReader reader{*this, page_.cluster, entry, is_about_a_broker ? &broker(id) : nullptr};
  event::give_to(reader, entry.event.what);
  if (page_.cluster.is_kraft() && is_about_a_broker) {
    const BrokerId actor = broker_of_actor(entry.actor).value_or(kNoBroker);
    replay_quorum(page_.cluster, entry, broker(id),
                  page_.cluster.find(actor) != nullptr ? broker(actor) : broker(id), session_);
  }
  if (page_.cluster.is_kraft()) depose_absent_controller(page_.cluster);
  replay_faults(page_.cluster.faults, entry);  // Not earlier: it removes a trap that has sprung.
  const auto change = entry.event.what.shared<event::PartitionChange>();
  if (change && entry.event.partition) change_partition(*entry.event.partition, *change);
  if (const auto eligible = entry.event.what.as<event::ElrChanged>()) {
    PartitionStatus* const record = record_of(entry.event.partition.value_or(TopicPartition{}));
    if (record != nullptr && record->state) record->state->elr = eligible->elr;
  }
}

void ReplayedCluster::change_partition(const TopicPartition& partition,
                                       const event::PartitionChange& change) {
  const auto& [topic, index] = partition;
  if (index < 0 || index >= kReplayedPartitionsMax) return;
  std::vector<PartitionStatus>& all = page_.cluster.topics[topic].partitions;
  while (std::ssize(all) <= index) all.push_back({{topic, static_cast<std::int32_t>(all.size())}});
  all[index].assignment.replicas = change.replicas;
  LeaderAndIsr& state = all[index].state ? *all[index].state : all[index].state.emplace();
  state.leader = change.leader;
  state.leader_epoch = change.leader_epoch;
  state.isr = change.isr;
}

// From the broker that it follows, which need not be the leader on record.
void ReplayedCluster::copy_from_leader(const TopicPartition& partition, BrokerId follower,
                                       Offset end) {
  ReplicaView* const log = log_on(follower, partition);
  if (log == nullptr || log->role != Role::kFollower || end <= log->log_end) return;
  const BrokerStatus* const leader = page_.cluster.find(log->leader);
  if (leader == nullptr) return;
  for (const std::optional<BrokerView>* view : {&leader->last_view, &leader->view}) {
    if (!*view) continue;
    const auto source = std::ranges::find((*view)->replicas, partition, &ReplicaView::partition);
    if (source != (*view)->replicas.end()) log->epochs = source->epochs;
  }
  set_end(*log, end);
}

// Every member of the ISR has what is committed.
void ReplayedCluster::commit(const TopicPartition& partition, Offset offset) {
  const PartitionStatus* const record = record_of(partition);
  if (record == nullptr || !record->state) return;
  for (const BrokerId member : record->state->isr) {
    copy_from_leader(partition, member, offset);
    ReplicaView* const log = log_on(member, partition);
    if (log == nullptr) continue;
    if (log->role == Role::kLeader) log->log_end = std::max(log->log_end, offset);
    log->high_watermark = std::max(log->high_watermark, std::min(offset, log->log_end));
  }
}

// The reply to a write with acks=1 says nothing of the followers. But a member of the ISR has a
// fetch waiting at the leader, so it gets the records at once, unless a fault is in the way.
void ReplayedCluster::replicate(const TopicPartition& partition, BrokerId leader, Offset end) {
  const Snapshot& cluster = page_.cluster;
  const PartitionStatus* const record = record_of(partition);
  if (record == nullptr || record->leader() != leader || !is_unhindered(cluster, leader)) return;
  const BrokerList& isr = record->state->isr;
  std::size_t copies = 0;
  for (const BrokerId member : isr) {
    if (!is_unhindered(cluster, member) || cluster.faults.find_cut(raw(member), raw(leader)))
      continue;
    copy_from_leader(partition, member, end);
    ++copies;
  }
  // In KRaft mode a small ISR may hold the high watermark back, and a recording has no settings.
  if (copies == (cluster.is_kraft() ? record->assignment.replicas : isr).size())
    commit(partition, end);
}

void ReplayedCluster::play(const Traffic& traffic) {
  pass_time(traffic.time);
  ClientCounts& counts = page_.clients[traffic.partition.topic];
  if (traffic.acks != 0) counts.acked += traffic.acked;
  if (traffic.client) add_outside_traffic(counts.outside, traffic);
  counts.failed += traffic.failed;
  if (traffic.read > 0) counts.read = counts.read.value_or(0) + traffic.read;
  ReplicaView* const log = log_on(traffic.broker, traffic.partition);
  if (log != nullptr && log->role == Role::kLeader) {
    log->log_end = std::max(log->log_end, traffic.written);
    replicate(traffic.partition, traffic.broker, traffic.written);
  }
  commit(traffic.partition, traffic.committed);
}

void ReplayedCluster::finish(const Recording& recording) {
  for (const auto& [id, last] : recording.logs) {
    if (page_.cluster.find(id) == nullptr) continue;
    std::optional<BrokerView>& view = broker(id).view ? broker(id).view : broker(id).last_view;
    if (!view) continue;
    ReplicaView& log = log_in(*view, last.partition);
    log.log_start = last.log_start;
    log.high_watermark = last.high_watermark;
    log.log_end = last.log_end;
    log.epochs = last.epochs;
  }
  for (const auto& [topic, lost] : recording.lost) page_.clients[topic].lost = lost;
  for (const auto& [topic, all] : recording.producers) page_.clients[topic].outside = all;
}

}  // namespace brokerlab::lab
