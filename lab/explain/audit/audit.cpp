#include "lab/explain/audit/audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/events/ctl.h"
#include "lab/cluster/event_search.h"
#include "lab/cluster/files.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/protocol/probe.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/explain/audit/log_files.h"
#include "lab/explain/audit/quiet_audits.h"
#include "lab/explain/audit/retry_finder.h"
#include "lab/explain/audit/tap_notes.h"

namespace brokerlab::lab {
namespace {

// If the leader changes during this many readings, the partition counts as unavailable.
constexpr int kAuditReadingsMax = 4;
constexpr Milliseconds kHandOverWaitMax{300};
constexpr Milliseconds kUnansweredWriteTravelMax{300};

using Reasons = std::map<std::int32_t, std::string>;

// What the tap says of outside clients. It is read before the logs, like the ledger, so that a
// newer write cannot seem lost.
struct OutsideNotes {
  ClientNotes counted;
  std::vector<TapNote> uncounted;
};

// Null unless the leader on record knows that it leads. Until then it may still be copying.
const ReplicaView* leader_view(const Snapshot& cluster, const PartitionStatus& status) {
  const ReplicaView* const view = cluster.replica(status.leader(), status.partition);
  return view != nullptr && view->role == Role::kLeader ? view : nullptr;
}

// A leader hears of its election a moment after the registry does. That does not count as an
// outage.
Snapshot snapshot_after_hand_overs(Context& context, const std::string& topic) {
  if (QuietAudits::are_quiet) return context.snapshot();
  Snapshot cluster;
  (void)context.wait_until({"new leaders to hear of it", kHandOverWaitMax}, [&] {
    cluster = context.snapshot();
    return std::ranges::all_of(cluster.topic(topic).partitions, [&](const PartitionStatus& status) {
      const BrokerStatus* const leader = cluster.find(status.leader());
      return !leader || !may_answer(cluster, *leader) || leader_view(cluster, status) != nullptr;
    });
  });
  return cluster;
}

Reasons ask_leader(Context& context, const Snapshot& cluster, BrokerId leader,
                   const std::string& topic, const std::vector<std::int32_t>& partitions) {
  if (!QuietAudits::are_quiet) return probe_leader(context, cluster, leader, topic, partitions);
  const BrokerStatus* const status = cluster.find(leader);
  Reasons faults;
  if (status != nullptr && may_answer(cluster, *status)) return faults;
  for (const std::int32_t index : partitions)
    faults[index] = fmt::format("broker {} does not answer", leader);
  return faults;
}

Reasons find_unreadable(Context& context, const Snapshot& cluster, const std::string& topic) {
  Reasons reasons;
  std::map<BrokerId, std::vector<std::int32_t>> led;
  for (const PartitionStatus& status : cluster.topic(topic).partitions) {
    if (status.leader() == kNoBroker) {
      reasons[status.partition.index] = "there is no leader";
    } else {
      led[status.leader()].push_back(status.partition.index);
    }
  }
  for (const auto& [leader, partitions] : led) {
    Reasons faults = ask_leader(context, cluster, leader, topic, partitions);
    for (const std::int32_t index : partitions) {
      if (faults.contains(index)) {
        reasons[index] = faults[index];
      } else if (leader_view(cluster, cluster.partition({topic, index})) == nullptr) {
        reasons[index] = fmt::format("broker {} has only just heard that it leads", leader);
      }
    }
  }
  return reasons;
}

// All that counts while the records of the logs go by.
struct Tallies {
  Tally own;
  RetryFinder retries;
  TransactionTally transactions;
};

void tally_record(Tallies& tallies, const ReplicaView& view, const LogCursor& log,
                  StoredTransactions& transactions) {
  const std::int32_t partition = view.partition.index;
  const Record& record = *log.record();
  const BatchHeader& batch = log.header();
  if (batch.is_control()) {
    tallies.own.add_marker(partition, record.offset);
    if (const auto marker = log.marker())
      tallies.transactions.add({partition, record.offset, batch.leader_epoch, marker->commit});
    return;
  }
  const std::optional<RecordId> id = id_of_record(record);
  const Ending ending = transactions.ending_of(batch);
  tallies.own.add(partition, record.offset, record.offset < view.high_watermark, id,
                  {batch.producer_id, batch.producer_epoch});
  tallies.transactions.add(record.offset, ending, id);
  // An application writes again what it has aborted, and that makes no duplicate.
  if (!id && ending != Ending::kAborted && ending != Ending::kOpen)
    tallies.retries.add(partition, batch, record);
}

// False if the files hold less than their broker says that they do.
bool tally_log(Context& context, Tallies& tallies, LogHistory& history, const BrokerStatus& leader,
               const ReplicaView& view) {
  LogCursor log(leader.log_dir, view.partition, LogCursor::Markers::kVisit);
  StoredTransactions transactions(leader.log_dir, view.partition, view.high_watermark);
  tallies.transactions.begin(view.high_watermark, view.last_stable_offset());
  for (; log.record() != nullptr; log.advance()) {
    history.add_batch(log.header().leader_epoch, log.header().base_offset,
                      log.header().end_offset());
    if (log.record()->offset < view.log_start) continue;
    tally_record(tallies, view, log, transactions);
    context.throw_if_interrupted();
  }
  tallies.own.close(view.partition.index, std::max(view.log_start, log.start()), log.end());
  history.close(leader.id, log.end());
  return log.end() >= view.log_end;
}

void judge_writes(Context& context, const Tally& tally, LogHistories& histories, Audit& audit) {
  const auto explain = [&](const LedgerWrite& write, bool is_cleaned) {
    return histories[write.partition].explain(write, is_cleaned);
  };
  audit.findings = tally.findings(explain, audit.shared);
  if (audit.findings.counts.unexplained == 0) return;
  for (const TapNote& note : leaderships_in_journals(context, audit.topic)) {
    histories[note.partition].add_note(note);
  }
  audit.findings = tally.findings(explain, audit.shared);
}

void list_ranges(LogHistories& histories, Audit& audit) {
  const auto of_all_clients = [&](const std::vector<RecordId>& own,
                                  const std::vector<WriteRange>& outside) {
    auto ranges = ranges_of_own_writes(audit.ledger, own, [&](const LedgerWrite& write) {
      return histories[write.partition].epoch_of(write);
    });
    ranges.insert(ranges.end(), outside.begin(), outside.end());
    sort_ranges(ranges);
    return ranges;
  };
  audit.losses = of_all_clients(audit.findings.lost, audit.outside.losses);
  audit.uncommitted = of_all_clients(audit.findings.uncommitted, audit.outside.uncommitted);
}

// Returns the partitions whose reading cannot be trusted.
Reasons read_logs(Context& context, const Snapshot& cluster, const OutsideNotes& outside,
                  Audit& audit) {
  context.logs().export_logs();
  Tallies tallies{Tally(audit.ledger), RetryFinder(outside.counted),
                  TransactionTally(audit.ledger)};
  LogHistories histories;
  std::map<std::int32_t, Offset> high_watermarks;
  Reasons spoiled;
  std::vector<const PartitionStatus*> read;
  for (const PartitionStatus& status : cluster.topic(audit.topic).partitions) {
    if (audit.unreadable.contains(status.partition.index)) continue;
    read.push_back(&status);
    const BrokerStatus& leader = cluster.broker(status.leader());
    LogHistory& history = histories[status.partition.index];
    const ReplicaView& view = *leader_view(cluster, status);
    high_watermarks[status.partition.index] = view.high_watermark;
    if (tally_log(context, tallies, history, leader, view)) continue;
    spoiled[status.partition.index] = fmt::format("the log on broker {} is damaged", leader.id);
  }
  // A leader never truncates, so a log whose leader has not changed has only grown meanwhile.
  const Snapshot later = context.snapshot();
  for (const PartitionStatus* before : read) {
    const PartitionStatus& after = later.partition(before->partition);
    if (after.state && after.state->leader_epoch == before->state->leader_epoch) continue;
    spoiled[before->partition.index] = "the leader keeps changing";
  }
  for (const TapNote& note : context.logs().tap_notes(cluster.topic(audit.topic).id)) {
    histories[note.partition].add_note(note);
  }
  audit.outside = audit_outside_clients(outside.counted, histories, high_watermarks);
  if (!audit.shared.empty()) tallies.retries.report(histories, audit.outside);
  audit.outside_doubts = audit.outside.doubts;
  for (const TapNote& note : outside.uncounted) {
    if (audit.unreadable.contains(note.partition) || histories[note.partition].kept(note)) continue;
    audit.outside_doubts.push_back(note);
  }
  judge_writes(context, tallies.own, histories, audit);
  audit.transactions = tallies.transactions.findings(audit.findings.lost);
  list_ranges(histories, audit);
  return spoiled;
}

void check_against_logs(Context& context, const OutsideNotes& outside, Audit& audit) {
  for (int reading = 1;; ++reading) {
    const Snapshot cluster = snapshot_after_hand_overs(context, audit.topic);
    audit.unreadable = find_unreadable(context, cluster, audit.topic);
    Reasons spoiled = read_logs(context, cluster, outside, audit);
    if (spoiled.empty()) return;
    if (reading < kAuditReadingsMax) continue;
    while (!spoiled.empty()) {
      audit.unreadable.merge(spoiled);
      spoiled = read_logs(context, cluster, outside, audit);
    }
    return;
  }
}

// With acks=0 a write counts as done when it leaves the client, so it may be still on its way.
bool may_yet_arrive(const Audit& audit) {
  return std::ranges::any_of(audit.findings.lost, [&](const RecordId& id) {
    const LedgerRun& run = audit.ledger.at(id.run);
    return run.header.acks == 0 &&
           audit.time - run.writes[id.index].settled_at < kUnansweredWriteTravelMax;
  });
}

}  // namespace

std::int64_t Audit::lost_at_least() const {
  return findings.counts.lost + outside.total(&OutsideProducer::lost);
}

// With acks=0, a loss that the brokers saw suggests others, of records that never reached them.
bool Audit::may_miss_losses() const {
  return misses_clients || !outside_doubts.empty() || findings.counts.unexplained > 0 ||
         std::ranges::any_of(outside.producers, [](const OutsideProducer& producer) {
           return producer.may_have_lost_more || (producer.acks == 0 && producer.lost > 0);
         });
}

std::optional<std::int64_t> Audit::lost() const {
  if (!unreadable.empty() || may_miss_losses()) return std::nullopt;
  return lost_at_least();
}

std::optional<std::int64_t> Audit::duplicated() const {
  if (!unreadable.empty() || misses_clients || outside.may_have_more_duplicates)
    return std::nullopt;
  return findings.counts.duplicated + outside.total(&OutsideProducer::duplicated);
}

std::optional<std::int64_t> Audit::unavailable() const {
  const auto is_unreadable = [&](std::int32_t index) { return unreadable.contains(index); };
  if (std::ranges::any_of(uncounted, is_unreadable)) return std::nullopt;
  if (misses_clients && !unreadable.empty()) return std::nullopt;
  return findings.counts.unavailable + outside.total(&OutsideProducer::unavailable);
}

std::optional<std::int64_t> Audit::torn() const {
  if (!unreadable.empty() || transactions.has_outside_transactions) return std::nullopt;
  if (transactions.committed > 0 && findings.counts.unexplained > 0) return std::nullopt;
  return std::ssize(transactions.torn);
}

bool has_writes_to_audit(Context& context, const Uuid& topic) {
  return path_exists(ledger_folder(context.folder, topic)) ||
         std::ranges::count(context.logs().client_notes(topic).series, 0, &ClientSeries::is_read) >
             0;
}

Audit take_audit(Context& context, const std::string& topic) {
  const Uuid id = context.snapshot().topic(topic).id;
  Audit audit{.topic = topic, .ledger_folder = ledger_folder(context.folder, id)};
  audit.ledger = read_ledger(audit.ledger_folder);
  audit.time = context.now();
  audit.misses_clients = !context.limits().has(Feature::kTap) &&
                         EventSearch(context).first({kinds_of<event::App>()}) != nullptr;
  OutsideNotes outside{context.logs().client_notes(id), context.logs().tap_notes(id)};
  std::erase_if(outside.uncounted, [](const TapNote& note) {
    return note.kind != TapNote::Kind::kAcknowledgedOutside;
  });
  for (const TapNote& note : outside.uncounted) audit.uncounted.insert(note.partition);
  audit.shared = audit.uncounted;
  for (const ClientSeries& series : outside.counted.series) {
    if (series.is_read == 0) audit.shared.insert(series.partition);
  }
  (void)context.wait_until({"writes with acks=0 to arrive", kUnansweredWriteTravelMax}, [&] {
    check_against_logs(context, outside, audit);
    if (!may_yet_arrive(audit)) return true;
    audit.misses_clients = audit.misses_clients || QuietAudits::are_quiet;  // It cannot know yet.
    return QuietAudits::are_quiet;
  });
  return audit;
}

std::set<RecordId> lost_after_reading(const Audit& audit) {
  std::set<RecordId> seen;
  if (audit.findings.lost.empty()) return seen;
  for_each_entry(audit.ledger_folder, [&](const RunHeader&, const LedgerEntry& entry) {
    if (entry.kind != LedgerEntry::Kind::kRead) return;
    if (std::ranges::binary_search(audit.findings.lost, entry.id)) seen.insert(entry.id);
  });
  return seen;
}

}  // namespace brokerlab::lab
