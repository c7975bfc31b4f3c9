#include "lab/explain/replay/reenactment.h"

#include <algorithm>

#include "lab/cluster/fault_history.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

constexpr std::int32_t kReenactedPartitionsMax = 10'000;

void end_process(BrokerStatus& broker) {
  broker.state = ProcessState::kStopped;
  if (broker.view) broker.last_view = std::exchange(broker.view, std::nullopt);
}

void begin_process(BrokerStatus& broker) {
  end_process(broker);
  broker.state = ProcessState::kRunning;
  broker.view = BrokerView{.replicas = broker.last_view.value_or(BrokerView{}).replicas};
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

void set_end(ReplicaView& log, Offset end) {
  log.log_end = end;
  log.high_watermark = std::min(log.high_watermark, end);
  std::erase_if(log.epochs, [&](const EpochView& epoch) { return epoch.start >= end; });
}

}  // namespace

BrokerStatus& Reenactment::broker(BrokerId id) {
  std::vector<BrokerStatus>& all = scene_.cluster.brokers;
  const auto place = std::ranges::lower_bound(all, id, {}, &BrokerStatus::id);
  return place != all.end() && place->id == id ? *place : *all.insert(place, {.id = id});
}

PartitionStatus* Reenactment::record_of(const TopicPartition& partition) {
  const auto topic = scene_.cluster.topics.find(partition.topic);
  if (topic == scene_.cluster.topics.end() || partition.index < 0) return nullptr;
  std::vector<PartitionStatus>& all = topic->second.partitions;
  return partition.index < std::ssize(all) ? &all[partition.index] : nullptr;
}

// Null unless that broker runs.
ReplicaView* Reenactment::log_on(BrokerId id, const TopicPartition& partition) {
  if (scene_.cluster.find(id) == nullptr || !broker(id).view) return nullptr;
  std::vector<ReplicaView>& all = broker(id).view->replicas;
  const auto place = std::ranges::lower_bound(all, partition, {}, &ReplicaView::partition);
  const bool has_it = place != all.end() && place->partition == partition;
  return has_it ? &*place : &*all.insert(place, {.partition = partition});
}

void Reenactment::foresee(const JournalEntry& expiry) {
  const BrokerId id = expiry.event.broker.value_or(kNoBroker);
  if (scene_.cluster.find(id) == nullptr || !broker(id).session) return;
  // ZooKeeper's tick adds half a session at most. A longer silence had an outage in it.
  const Duration silence = expiry.time - scene_.cluster.now;
  if (silence <= session_ + session_ / 2)
    broker(id).session->left = std::max(silence, Duration::zero());
}

// A session drains only while its broker is silent and the registry is up.
void Reenactment::pass_time(Instant time) {
  Snapshot& cluster = scene_.cluster;
  const Duration passed = std::max(time - cluster.now, Duration::zero());
  cluster.now += passed;
  for (BrokerStatus& each : cluster.brokers) {
    if (!each.session || cluster.faults.outage) continue;
    Duration& left = each.session->left;
    left = cluster.beats(each) ? session_ : std::max(left - passed, Duration::zero());
  }
}

const Scene& Reenactment::scene_at(Instant time) {
  pass_time(time);
  return scene_;
}

void Reenactment::play(const JournalEntry& entry) {
  pass_time(entry.time);
  Snapshot& cluster = scene_.cluster;
  const Event& event = entry.event;
  if (const BrokerId id = subject_of(entry); id >= BrokerId{0} && raw(id) <= kBrokerIdMax) {
    play_process(entry, broker(id));
    if (event.partition && entry.actor == actor_name(id)) play_replica(entry, broker(id));
  }
  replay_faults(cluster.faults, entry);
  if (changes_record(event)) play_record(event);
  if (event.kind == "isr-expand-proposed" && event.partition) {
    if (const ReplicaView* leader =
            log_on(broker_of_actor(entry.actor).value_or(kNoBroker), *event.partition)) {
      copy_from_leader(*event.partition, subject_of(entry), leader->log_end);
    }
  } else if (event.kind == "topic-deleting") {
    cluster.topics.erase(fact_of<std::string>(event, "topic").value_or(""));
  } else if (event.kind == "freeze" || event.kind == "thaw") {
    cluster.frozen = event.kind == "freeze";
  } else if (event.kind == "lab-up" || event.kind == "lab-down") {
    cluster.frozen = false;
    for (BrokerStatus& each : cluster.brokers) {
      end_process(each);
      end_session(cluster, each);
    }
  }
}

void Reenactment::play_process(const JournalEntry& entry, BrokerStatus& broker) {
  Snapshot& cluster = scene_.cluster;
  std::string kind = entry.event.kind;
  const auto trap = std::ranges::find(cluster.faults.faults, entry.event.cause, &shm::Fault::cause);
  if (kind == "trap-sprung" && trap != cluster.faults.faults.end()) {
    if (trap->action == shm::Fault::Action::kKill) kind = "kill";
    if (trap->action == shm::Fault::Action::kPause) kind = "pause";
  }
  if (kind == "broker-starting") {
    begin_process(broker);
  } else if (kind == "kill" || kind == "powercut" || kind == "broker-halted" ||
             kind == "start-refused" || kind == "broker-stopped") {
    end_process(broker);
  } else if (broker.view && (kind == "pause" || kind == "resume")) {
    broker.state = kind == "pause" ? ProcessState::kPaused : ProcessState::kRunning;
  } else if (kind == "wipe") {
    broker.last_view.reset();
  } else if (kind == "broker-registered") {
    broker.registered = true;
    broker.session = shm::SessionStatus{.timeout = session_, .left = session_};
  } else if (broker.view && (kind == "controller-elected" || kind == "controller-resigned")) {
    broker.view->is_controller = kind == "controller-elected";
  }
  if (kind == "session-expired" || kind == "broker-stopped") end_session(cluster, broker);
  if (kind == "controller-elected") {
    cluster.controller = broker.id;
    cluster.controller_epoch =
        static_cast<ControllerEpoch>(number_of(entry.event, "controller_epoch"));
  }
}

void Reenactment::play_record(const Event& event) {
  const auto& [topic, index] = *event.partition;
  if (index < 0 || index >= kReenactedPartitionsMax) return;
  std::vector<PartitionStatus>& all = scene_.cluster.topics[topic].partitions;
  while (std::ssize(all) <= index) all.push_back({{topic, static_cast<std::int32_t>(all.size())}});
  all[index].assignment.replicas = brokers_of(event, "replicas");
  all[index].state = {static_cast<BrokerId>(number_of(event, "leader")),
                      static_cast<LeaderEpoch>(number_of(event, "leader_epoch")),
                      brokers_of(event, "isr")};
}

void Reenactment::play_replica(const JournalEntry& entry, BrokerStatus& broker) {
  const Event& event = entry.event;
  const bool leads = event.kind == "became-leader";
  if (!broker.view) return;
  if (leads || event.kind == "became-follower") {
    const Offset end{number_of(event, "log_end")};
    copy_from_leader(*event.partition, broker.id, end);
    ReplicaView& log = *log_on(broker.id, *event.partition);
    // A leader's log has grown in its own epoch, even if no client of ours saw that.
    if (end < log.log_end || log.role != Role::kLeader) set_end(log, end);
    log.log_end = end;
    log.role = leads ? Role::kLeader : Role::kFollower;
    log.leader = leads ? broker.id : static_cast<BrokerId>(number_of(event, "leader"));
    log.leader_epoch = static_cast<LeaderEpoch>(number_of(event, "leader_epoch"));
    if (leads) log.epochs.push_back({log.leader_epoch, end});
    if (log.epochs.size() > kEpochsViewedMax) log.epochs.erase(log.epochs.begin());
  } else if (event.kind == "log-truncated" || event.kind == "log-restarted") {
    set_end(*log_on(broker.id, *event.partition), Offset{number_of(event, "to")});
  } else if (event.kind == "replica-deleted") {
    *log_on(broker.id, *event.partition) = {.partition = *event.partition};
  }
}

// From the broker that it follows, which need not be the leader on record.
void Reenactment::copy_from_leader(const TopicPartition& partition, BrokerId follower, Offset end) {
  ReplicaView* const log = log_on(follower, partition);
  if (log == nullptr || log->role != Role::kFollower || end <= log->log_end) return;
  const BrokerStatus* const leader = scene_.cluster.find(log->leader);
  if (leader == nullptr) return;
  for (const std::optional<BrokerView>* view : {&leader->last_view, &leader->view}) {
    if (!*view) continue;
    const auto source = std::ranges::find((*view)->replicas, partition, &ReplicaView::partition);
    if (source != (*view)->replicas.end()) log->epochs = source->epochs;
  }
  set_end(*log, end);
}

// Every member of the ISR has what is committed.
void Reenactment::commit(const TopicPartition& partition, Offset offset) {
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

void Reenactment::play(const Traffic& traffic) {
  pass_time(traffic.time);
  ClientCounts& counts = scene_.clients[traffic.partition.topic];
  counts.acked += traffic.acked;
  counts.failed += traffic.failed;
  if (traffic.read > 0) counts.read = counts.read.value_or(0) + traffic.read;
  ReplicaView* const log = log_on(traffic.broker, traffic.partition);
  if (log != nullptr && log->role == Role::kLeader) {
    log->log_end = std::max(log->log_end, traffic.written);
  }
  commit(traffic.partition, traffic.committed);
}

void Reenactment::finish(const Recording& recording) {
  for (const auto& [id, last] : recording.logs) {
    ReplicaView* const log = log_on(id, last.partition);
    if (log == nullptr) continue;
    log->log_start = last.log_start;
    log->high_watermark = last.high_watermark;
    log->log_end = last.log_end;
    log->epochs = last.epochs;
  }
  for (const auto& [topic, lost] : recording.lost) scene_.clients[topic].lost = lost;
}

}  // namespace brokerlab::lab
