// For whom a partition waits in KRaft mode, when it has no leader and its ISR is empty.
#include <algorithm>

#include "brokerd/events/ctl.h"
#include "brokerd/events/replica.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

const JournalEntry* last_served_term(const Evidence& evidence, const TopicPartition& id,
                                     BrokerId leader) {
  EventQuery terms = evidence.about(id, kinds_of<event::BecameLeader>());
  terms.subject = leader;
  return evidence.events.last(
      terms, [&](const JournalEntry& entry) { return could_serve_term(evidence, entry); });
}

}  // namespace

const JournalEntry* erasure_of_last_leader(const Evidence& evidence,
                                           const PartitionStatus& partition) {
  if (!partition.state || partition.state->last_known_elr.size() != 1) return nullptr;
  const BrokerId leader = partition.state->last_known_elr.front();
  const JournalEntry* const term = last_served_term(evidence, partition.partition, leader);
  if (term == nullptr) return nullptr;
  EventQuery erasures{.kinds = kinds_of<event::Wipe>(), .subject = leader, .after = term->id};
  if (const JournalEntry* wipe = evidence.events.last(erasures)) return wipe;
  erasures.kinds = kinds_of<event::Powercut>();
  return evidence.events.last(erasures);
}

BrokerList awaited_leaders(const PartitionStatus& partition) {
  if (!partition.state) return partition.assignment.replicas;
  const LeaderAndIsr& state = *partition.state;
  if (!state.isr.empty()) return state.isr;
  BrokerList awaited = state.elr;
  for (const BrokerId last : state.last_known_elr) {
    if (!contains(awaited, last)) awaited.push_back(last);
  }
  return awaited;
}

void explain_empty_isr(const Evidence& evidence, const PartitionStatus& partition,
                       const JournalEntry* loss_of_leader, Finding& finding) {
  const TopicPartition& id = partition.partition;
  const LeaderAndIsr& state = *partition.state;
  if (loss_of_leader != nullptr) trace_departures_from_elr(evidence, finding, *loss_of_leader);
  finding.reasons.emplace_back(claim::EligibleAre{id, state.elr});
  if (!state.elr.empty()) {
    finding.reasons.emplace_back(
        claim::Rule{"Such a replica leads as soon as it is unfenced. But if it comes back without "
                    "a clean stop, it may have lost records, and leaves the ELR."});
  }
  if (state.last_known_elr.size() != 1) return;
  const BrokerId last = state.last_known_elr.front();
  finding.reasons.emplace_back(claim::LastLeaderIs{id, last});
  const JournalEntry* const erasure = erasure_of_last_leader(evidence, partition);
  if (erasure == nullptr) return;
  trace(evidence, finding, erasure);
  finding.reasons.insert(
      finding.reasons.end(),
      {claim::ErasedSinceItLed{last, last_served_term(evidence, id, last)->time,
                               erasure->event.what.is<event::Powercut>()},
       claim::Rule{"No election compares logs. If it is elected, all that it lacks is lost."}});
}

}  // namespace brokerlab::lab
