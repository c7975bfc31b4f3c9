// Acknowledged records that cannot be read, and records that were stored twice.
#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/explain/audit/report.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kClientsExplainedMax = 4;
constexpr claim::Rule kRetryRule{
    "If no acknowledgement reaches a producer, it sends the record again, although "
    "the first try may have been stored."};
constexpr const char* kIdempotenceAdvice =
    "Turn idempotence on (enable.idempotence), and the leader recognises a retry.";

// Under steady writes with acks=1, the latest records are always above the high watermark for a
// moment.
bool has_waited_long(const Evidence& evidence, const WriteRange& range) {
  return evidence.cluster.now - range.first_written > evidence.units.session / 4;
}

void explain_unreadable(const Evidence& evidence, const Audit& audit,
                        const PartitionStatus& partition, Explanation& out) {
  const TopicPartition& id = partition.partition;
  const ReplicaView* const leader = evidence.leader_view(partition);
  const auto range = std::ranges::find_if(audit.uncommitted, [&](const WriteRange& each) {
    return each.partition == id.index && leader != nullptr &&
           each.to.value_or(leader->log_end) > leader->high_watermark;
  });
  if (range == audit.uncommitted.end()) return;
  Finding finding{"unreadable", {claim::Unreadable{id, leader->high_watermark}}};
  Repair repair(evidence);
  const auto shortage = below_min_isr(evidence, partition);
  if (shortage) {
    finding.reasons = {
        *shortage,
        claim::Rule{"The high watermark does not move while the ISR is smaller than that."}};
  }
  bool is_held = shortage.has_value();
  for (const BrokerId follower : without(partition.assignment.replicas, partition.leader())) {
    const bool counts = contains(leader->isr, follower) || leader->isr_change_pending;
    if (!counts && !shortage) continue;
    repair.joins_isr(partition, follower);
    if (!counts && !contains(partition.state->isr, follower))
      trace(evidence, finding, departure_from_isr(evidence, id, follower), follower);
    const Obstacles obstacles = worst_of(obstacles_to_fetching(evidence, partition, follower));
    blame(evidence, finding, obstacles);
    is_held = is_held || !obstacles.empty();
  }
  if (!is_held && !has_waited_long(evidence, *range)) return;
  if (!shortage)
    finding.reasons.emplace_back(claim::Rule{
        "The high watermark moves only as far as every member of the leader's ISR has fetched."});
  if (range->broker != partition.leader()) {
    const Finding election = explain_election(evidence, partition);
    finding.chain.insert(election.chain.begin(), election.chain.end());
    finding.reasons.emplace_back(
        claim::Rule{"A new leader begins with the high watermark that it had as a follower, and "
                    "that trails the old leader's."});
  }
  finding.remedy = repair.leads(partition).remedy();
  out.push_back(finding);
}

// What kept the first acknowledgement from the producer, between the first try and the answer to
// the last.
void trace_missed_reply(const Evidence& evidence, const PartitionStatus& partition, Instant from,
                        Instant to, Finding& finding) {
  const auto is_meanwhile = [&](const JournalEntry& entry) {
    return entry.time >= from && entry.time <= to;
  };
  const ObstacleFinder then(evidence, from, to);
  EventQuery roles = evidence.about(partition.partition, kinds_of<event::BecameLeader>());
  BrokerList leaders;

  (void)evidence.events.last(roles, [&](const JournalEntry& entry) {
    if (entry.time > to) return false;
    leaders.push_back(subject_of(entry));

    return entry.time < from;
  });
  for (const BrokerId leader : leaders) {
    trace(evidence, finding, then.between(shm::kClients, leader));
    if (const JournalEntry* trap = evidence.events.first(
            {.kinds = kinds_of<event::TrapSprung, event::Glitch>(), .subject = leader},
            is_meanwhile))
      trace(evidence, finding, trap);
  }
  if (const JournalEntry* change =
          evidence.events.first(evidence.changes_of(partition.partition), is_meanwhile))
    trace(evidence, finding, change);
  if (!finding.chain.empty()) return;
  BrokerList replicas = partition.assignment.replicas;
  (void)evidence.events.last(
      evidence.changes_of(partition.partition), [&](const JournalEntry& entry) {
        const auto change = entry.event.what.shared<event::PartitionChange>();
        if (change) replicas = change->replicas;
        return change && entry.time < from;
      });
  // The leader may have waited for its followers until the producer gave up.
  for (const BrokerId leader : leaders) {
    for (const BrokerId follower : without(replicas, leader))
      trace(evidence, finding, then.between(follower, leader));
  }
  const BrokerId controller = evidence.controller_at(from);
  if (finding.chain.empty() && controller != kNoBroker) {
    // A replica that has not been told of its leader epoch cannot fetch, nor be fetched from.
    for (const BrokerId replica : replicas)
      trace(evidence, finding,
            then.telling(controller, replica) + then.silencing(replica) + then.outage());
  }
  if (finding.chain.empty()) trace(evidence, finding, nullptr);
}

void explain_duplicates(const Evidence& evidence, const Audit& audit,
                        const PartitionStatus& partition, Explanation& out) {
  std::vector<RecordId> records = audit.findings.duplicated;
  std::erase_if(records, [&](const RecordId& each) {
    return write_of(audit, each).partition != partition.partition.index;
  });
  if (records.empty()) return;
  Finding finding{
      "duplicated",
      {claim::Duplicated{partition.partition, records, name_records(audit.ledger, records)}}};
  const LedgerWrite& write = write_of(audit, records[0]);
  trace_missed_reply(evidence, partition, write.sent_at,
                     write.fate == Fate::kPending ? evidence.cluster.now : write.settled_at,
                     finding);
  finding.reasons.emplace_back(kRetryRule);
  finding.remedy.is_final = true;
  if (!audit.ledger.at(records[0].run).header.idempotent) {
    finding.remedy.advice = kIdempotenceAdvice;
  } else if (was_renumbered(audit, records[0])) {
    finding.reasons.emplace_back(
        claim::Rule{"A leader cannot recognise a retry that comes in a new producer epoch."});
    finding.remedy.advice = "Give each record an id, and let readers skip one that they have seen.";
  }
  out.push_back(finding);
}

void explain_outside_duplicates(const Evidence& evidence, const Audit& audit,
                                const PartitionStatus& partition, Explanation& out) {
  std::map<std::string, std::pair<const WriteRange*, std::int64_t>>
      by_client;  // The first range, and the copies in all.
  for (const WriteRange& range : audit.outside.duplicates) {
    if (range.partition != partition.partition.index) continue;
    if (by_client.size() == kClientsExplainedMax && !by_client.contains(range.client)) continue;
    by_client.try_emplace(range.client, &range, 0).first->second.second += range.count;
  }
  for (const auto& [client, copies] : by_client) {
    const auto& [first, count] = copies;
    Finding& finding = out.emplace_back(
        Finding{"duplicated", {claim::LeftDuplicates{partition.partition, client, count}}});
    trace_missed_reply(evidence, partition, first->first_written, first->last_acknowledged,
                       finding);
    finding.reasons = {kRetryRule};
    finding.remedy = {.advice = kIdempotenceAdvice, .is_final = true};
  }
}

bool has_writes(const Audit& audit, std::int32_t partition) {
  return audit.shared.contains(partition) ||
         std::ranges::any_of(audit.ledger, [&](const auto& run) {
           return std::ranges::count(run.second.writes, partition, &LedgerWrite::partition) > 0;
         });
}

}  // namespace

void explain_records(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                     Explanation& out) {
  const TopicPartition& id = partition.partition;
  if (audit.unreadable.contains(id.index)) {
    if (has_writes(audit, id.index))
      out.push_back({"records-unknown", {claim::RecordsUnknown{id}}});
    return;
  }
  explain_unreadable(evidence, audit, partition, out);
  explain_duplicates(evidence, audit, partition, out);
  explain_outside_duplicates(evidence, audit, partition, out);
}

}  // namespace brokerlab::lab
