#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/controller.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kOldIsrRule =
    " As in Kafka 2.0 and earlier, a silent follower is dropped even if it lacks nothing "
    "(lab.history.drop.idle.followers).";

// The value that the leader uses. It is read from the registry, since the leader may be
// unreachable.
std::size_t min_isr_of(const Evidence& evidence, const PartitionStatus& partition) {
  const auto stored = [&](BrokerId owner) {
    const auto found = evidence.cluster.dynamic_settings.find(owner);
    return found != evidence.cluster.dynamic_settings.end() ? found->second : Properties{};
  };
  for (const Properties& settings :
       {evidence.cluster.topic(partition.partition.topic).settings, stored(partition.leader()),
        stored(kNoBroker), evidence.cluster.broker(partition.leader()).settings}) {
    const auto found = settings.find("min.insync.replicas");
    if (found == settings.end()) continue;
    return std::min<std::size_t>(integer_in(found->second).value_or(1),
                                 partition.assignment.replicas.size());
  }
  return 1;
}

// The change since which this broker has been a replica, but not in the ISR.
const JournalEntry* departure(const Evidence& evidence, const TopicPartition& id,
                              BrokerId replica) {
  const JournalEntry* found = nullptr;
  for (const JournalEntry& entry : evidence.timeline) {
    if (entry.event.partition != id) continue;
    const auto change = entry.event.what.shared<event::PartitionChange>();
    if (!change) continue;
    if (contains(change->isr, replica) || !contains(change->replicas, replica)) {
      found = nullptr;
    } else if (found == nullptr) {
      found = &entry;
    }
  }
  return found;
}

std::int64_t records_behind(const Snapshot& cluster, const PartitionStatus& partition,
                            BrokerId id) {
  const ReplicaView* const leader = cluster.broker(partition.leader()).replica(partition.partition);
  const ReplicaView* const follower = cluster.broker(id).replica(partition.partition);
  return leader != nullptr && follower != nullptr ? leader->log_end - follower->log_end : 0;
}

bool drops_idle_followers(const Snapshot& cluster, const PartitionStatus& partition) {
  const Properties& settings = cluster.broker(partition.leader()).settings;
  const auto found = settings.find("lab.history.drop.idle.followers");
  return found != settings.end() && lower_case(found->second) == "true";
}

Finding explain_absence(const Evidence& evidence, const PartitionStatus& partition, BrokerId id) {
  const Snapshot& cluster = evidence.cluster;
  Finding finding{
      "outside-isr",
      fmt::format("Broker {} is outside the ISR of {}.", id, to_string(partition.partition)),
      evidence.chain_to(departure(evidence, partition.partition, id))};
  const BrokerStatus* const broker = cluster.find(id);
  if (broker == nullptr || !broker->process) {
    finding.reason = "It is down, and Kafka never moves a replica by itself.";
    finding.remedy = fmt::format("ctl start {}, or give its replica to another: ctl reassign", id);
  } else if (broker->state == ProcessState::kPaused) {
    finding.reason = "It is paused.";
    finding.remedy = fmt::format("ctl resume {}", id);
  } else if (!broker->registered) {
    finding.reason = "It has no session, so the controller gives it no role.";
    finding.remedy = fmt::format("ctl heal {}", id);
  } else if (cluster.offline(partition)) {
    finding.reason = "It has no leader to catch up with.";
  } else if (const JournalEntry* fault = evidence.fault_between(id, partition.leader())) {
    finding.reason = "It cannot keep up because of this fault: " + fault->event.text;
    if (drops_idle_followers(cluster, partition)) finding.reason += kOldIsrRule;
    finding.remedy = "ctl heal";
  } else {
    finding.reason = fmt::format(
        "It is {} behind. It joins once it has reached the high watermark, and the controller has "
        "accepted the leader's request to add it.",
        counted(std::max<std::int64_t>(records_behind(cluster, partition, id), 0), "record"));
  }
  return finding;
}

// A member of the ISR that fetches slowly or not at all.
std::optional<Finding> explain_presence(const Evidence& evidence, const PartitionStatus& partition,
                                        BrokerId id) {
  const Snapshot& cluster = evidence.cluster;
  const std::string name = to_string(partition.partition);
  if (cluster.broker(id).state != ProcessState::kRunning) {
    Finding finding = explain_silence(evidence, cluster.broker(id));
    finding.about = "acks-all-waits";
    finding.text += fmt::format(" Until then acks=all on {} waits for it.", name);
    return finding;
  }
  const JournalEntry* const fault = evidence.fault_between(id, partition.leader());
  if (fault == nullptr) return std::nullopt;
  Finding finding{
      "still-in-isr",
      fmt::format("Broker {} cannot fetch normally, but is still in the ISR of {}.", id, name),
      evidence.chain_to(fault), "", "ctl heal"};
  if (cluster.faults.outage ||
      cluster.faults.find_cut(raw(partition.leader()), raw(cluster.controller)) != nullptr) {
    finding.reason =
        fmt::format("Only the controller may change an ISR, and {}. So acks=all writes time out.",
                    cluster.faults.outage ? "it has no registry" : "the leader cannot reach it");
  } else if (records_behind(cluster, partition, id) <= 0 &&
             !drops_idle_followers(cluster, partition)) {
    finding.reason = "It lacks no record, and only a follower that is behind is ever dropped.";
  } else {
    finding.reason =
        "It is dropped once it has been behind for replica.lag.time.max.ms. Until then acks=all "
        "waits for it.";
  }
  return finding;
}

}  // namespace

void explain_isr(const Evidence& evidence, const PartitionStatus& partition, Explanation& out) {
  if (!partition.state) return;
  const BrokerList& isr = partition.state->isr;
  const bool online = !evidence.cluster.offline(partition);
  if (const std::size_t least = online ? min_isr_of(evidence, partition) : 0; isr.size() < least) {
    out.insert(
        out.begin(),
        {"acks-all-refused",
         fmt::format("{} refuses acks=all with NOT_ENOUGH_REPLICAS.",
                     to_string(partition.partition)),
         {},
         fmt::format("Its ISR is {}, and min.insync.replicas is {}. acks=1 writes are accepted, "
                     "but the high watermark does not move, so nobody can read them.",
                     to_string(isr), least),
         "Bring a replica back into the ISR."});
  }
  for (const BrokerId id : partition.assignment.replicas) {
    if (!contains(isr, id)) {
      out.push_back(explain_absence(evidence, partition, id));
    } else if (online && id != partition.leader() && contains(evidence.cluster.live(), id)) {
      if (auto finding = explain_presence(evidence, partition, id)) out.push_back(*finding);
    }
  }
}

}  // namespace brokerlab::lab
