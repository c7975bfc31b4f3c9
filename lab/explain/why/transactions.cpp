#include "lab/explain/why/transactions.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/transaction.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/audit/report.h"
#include "lab/explain/why/findings.h"

namespace brokerlab::lab {
namespace {

using OwnerTest = std::function<bool(const event::TransactionOwner&)>;

event::TransactionOwner owner_in(const JournalEntry& entry) {
  return entry.event.what.shared<event::TransactionOwner>().value_or(event::TransactionOwner{});
}

const JournalEntry* last_of_owner(const Evidence& evidence, const EventQuery& query,
                                  const OwnerTest& test) {
  return evidence.events.last(query,
                              [&](const JournalEntry& entry) { return test(owner_in(entry)); });
}

// The event by which the latest producer with that producer id got its transactional id.
const JournalEntry* start_of_producer(const Evidence& evidence, std::int64_t producer_id) {
  return last_of_owner(evidence, {kinds_of<event::ProducerInitialized, event::TransactionLoaded>()},
                       [&](const auto& owner) { return owner.producer_id == producer_id; });
}

claim::TransactionCoordinator coordinator_claim(const Evidence& evidence, const std::string& id,
                                                const PartitionStatus& home) {
  return {id, evidence.cluster.offline(home) ? kNoBroker : home.leader(), home.partition};
}

// Whatever the producer does, only its coordinator can have the marker written.
void explain_way_of_marker(const Evidence& evidence, const std::string& id,
                           const PartitionStatus& partition, Finding& finding) {
  const PartitionStatus* const home = home_of_transaction(evidence.cluster, id);
  if (home == nullptr) return;
  finding.reasons.emplace_back(coordinator_claim(evidence, id, *home));
  Repair repair(evidence);
  if (evidence.cluster.offline(*home)) {
    finding.remedy = repair.leads(*home).remedy();
    return;
  }
  Obstacles obstacles = ObstacleFinder(evidence).between(home->leader(), partition.leader());
  std::erase_if(obstacles, [](const Obstacle& each) { return each.only_slows(); });
  blame(evidence, finding, obstacles);
  repair.lifts(obstacles);
  if (const auto shortage = below_min_isr(evidence, *home)) {
    finding.reasons.emplace_back(*shortage);
    for (const BrokerId follower : without(home->assignment.replicas, home->leader()))
      repair.joins_isr(*home, follower);
  }
  finding.remedy = repair.remedy();
}

Finding explain_fenced_producer(const Evidence& evidence, const event::TransactionOwner& fenced) {
  const auto is_same = [&](const event::TransactionOwner& owner) {
    return owner.producer_id == fenced.producer_id && owner.producer_epoch == fenced.producer_epoch;
  };
  const JournalEntry* const start = start_of_producer(evidence, fenced.producer_id);
  const std::string id =
      start != nullptr ? owner_in(*start).transactional_id : fenced.transactional_id;
  Finding finding{"fenced-producer", {claim::ProducerIsFenced{id, fenced.producer_epoch}}};
  // A producer with no open transaction is fenced just by the start of the next.
  const JournalEntry* cause = last_of_owner(evidence, {kinds_of<event::ProducerFenced>()}, is_same);
  if (cause == nullptr) {
    cause = evidence.events.first({kinds_of<event::ProducerInitialized>()}, [&](const auto& entry) {
      const event::TransactionOwner owner = owner_in(entry);
      return owner.producer_id == fenced.producer_id &&
             owner.producer_epoch > fenced.producer_epoch;
    });
  }
  const JournalEntry* const own_start =
      last_of_owner(evidence, {kinds_of<event::ProducerInitialized>()}, is_same);
  const JournalEntry* const refusal =
      last_of_owner(evidence, {kinds_of<event::ProducerRefused>()}, is_same);
  for (const JournalEntry* step : {own_start, cause, refusal}) {
    if (step != nullptr) finding.chain[step->id] = step;
  }
  if (cause == nullptr) note_missing_cause(evidence, finding);
  if (refusal != nullptr) {
    finding.reasons.emplace_back(claim::ProducerWasRefused{
        subject_of(*refusal), refusal->event.what.as<event::ProducerRefused>()->error});
  }
  finding.reasons.emplace_back(claim::Rule{
      "The coordinator raises the epoch when a new producer starts with the same transactional id, "
      "and when a transaction times out. An older epoch cannot commit."});
  finding.remedy.advice =
      "Close that producer. If two programs are meant to run at once, give each its own "
      "transactional id.";
  return finding;
}

const OpenTransactionView* oldest_open(const Evidence& evidence, const PartitionStatus& partition) {
  const ReplicaView* const leader = evidence.leader_view(partition);
  if (leader == nullptr || !leader->open_transactions || leader->open_transactions->empty())
    return nullptr;
  // If none begins at the last stable offset, a marker there waits for the followers.
  const OpenTransactionView& oldest = leader->open_transactions->front();
  const bool holds_readers =
      leader->stable_below_watermark && oldest.first_offset <= *leader->stable_below_watermark;
  return holds_readers ? &oldest : nullptr;
}

}  // namespace

void explain_open_transaction(const Evidence& evidence, const PartitionStatus& partition,
                              Explanation& out) {
  const OpenTransactionView* const open = oldest_open(evidence, partition);
  if (open == nullptr) return;
  const ReplicaView& leader = *evidence.leader_view(partition);
  Finding finding{"open-transaction",
                  {claim::ReadersWait{partition.partition, leader.last_stable_offset(),
                                      leader.high_watermark}}};
  const JournalEntry* const start = start_of_producer(evidence, open->producer_id);
  const std::string id = start != nullptr ? owner_in(*start).transactional_id : "";
  finding.reasons.emplace_back(claim::OpenedBy{open->producer_id, id});
  if (start != nullptr) {
    finding.chain[start->id] = start;
    explain_way_of_marker(evidence, id, partition, finding);
  }
  finding.reasons.emplace_back(claim::Rule{
      "A transaction ends in a partition when its coordinator has a marker written there. That "
      "happens when its producer commits or aborts it, when a new producer starts with the same "
      "transactional id, or when it times out. But if the coordinator has finished it, and a later "
      "leader lacks the marker, it hangs: no timeout ends it."});
  if (finding.remedy.commands.empty() && finding.remedy.advice.empty())
    finding.remedy.advice =
        "See what the coordinator knows of it: ctl transaction list. It hangs if that does not "
        "name this partition. Kafka's tool kafka-transactions can then abort it.";
  out.push_back(finding);
}

void explain_torn(const Evidence& evidence, const Audit& audit, const PartitionStatus& partition,
                  Explanation& out) {
  const auto is_here = [&](const RecordId& id) {
    return write_of(audit, id).partition == partition.partition.index;
  };
  const auto torn = std::ranges::find_if(audit.transactions.torn, [&](const TornTransaction& each) {
    return std::ranges::any_of(each.missing, is_here);
  });
  if (torn == audit.transactions.torn.end()) return;
  Finding finding{"torn",
                  {claim::Torn{torn->transactional_id, name_records(audit.ledger, torn->committed),
                               name_records(audit.ledger, torn->missing)}}};
  const bool is_by_loss = std::ranges::any_of(torn->missing, [&](const RecordId& id) {
    return std::ranges::binary_search(audit.findings.lost, id);
  });
  if (is_by_loss) {
    finding.reasons = {claim::Rule{
        "A transaction is only as safe as its partitions. If one of them loses records, the others "
        "keep their part."}};
  } else {
    note_missing_cause(evidence, finding);
  }
  finding.remedy.is_final = true;
  out.push_back(finding);
}

void explain_refused_producer(const Evidence& evidence, const PartitionStatus& partition,
                              Explanation& out) {
  const JournalEntry* const refusal =
      evidence.events.last(evidence.about(partition.partition, kinds_of<event::ProducerRefused>()));
  if (refusal != nullptr) out.push_back(explain_fenced_producer(evidence, owner_in(*refusal)));
}

Explanation explain_transactional_id(const Evidence& evidence, const std::string& id) {
  using namespace event;
  const auto has_id = [&](const TransactionOwner& owner) {
    return owner.transactional_id == printable(id);
  };
  const JournalEntry* const start =
      last_of_owner(evidence, {kinds_of<ProducerInitialized, TransactionLoaded>()}, has_id);
  const PartitionStatus* const home = home_of_transaction(evidence.cluster, id);
  if (start == nullptr || home == nullptr) return {};
  const std::int64_t producer_id = owner_in(*start).producer_id;
  Explanation out;
  if (evidence.cluster.offline(*home)) explain_leadership(evidence, *home, out);
  for (const auto& [name, topic] : evidence.cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      const OpenTransactionView* const open = oldest_open(evidence, partition);
      if (open != nullptr && open->producer_id == producer_id)
        explain_open_transaction(evidence, partition, out);
    }
  }
  const JournalEntry* const fencing = last_of_owner(
      evidence, {kinds_of<ProducerFenced, ProducerRefused>()},
      [&](const TransactionOwner& owner) { return owner.producer_id == producer_id; });
  if (fencing != nullptr) out.push_back(explain_fenced_producer(evidence, owner_in(*fencing)));
  out.push_back({"coordinator", {coordinator_claim(evidence, id, *home)}});
  return out;
}

}  // namespace brokerlab::lab
