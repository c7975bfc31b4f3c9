// `audit`, and the facts that are its counts.
#include <algorithm>

#include "lab/actions/commands.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/explain/audit/gaps.h"
#include "lab/explain/audit/outside_report.h"
#include "lab/explain/audit/report.h"
#include "lab/explain/audit/transaction_report.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kAuditFactPoll{10};

Output audit_topic(Context& context, const Arguments& arguments) {
  const Audit audit = take_audit(context, arguments.text("TOPIC"));
  return report_audit(context.console, audit, shortest_gap(context.units().session));
}

// These facts need only the ledger, so they work when no broker runs.
FactDefinition ledger_fact(std::string name, std::string summary, Fate fate) {
  const auto answer = [fate](Context& context, const Snapshot& cluster, const Subject& subject) {
    std::int64_t count = 0;
    const Uuid& topic = cluster.topic(subject.topic).id;
    for (const auto& [number, run] : read_ledger(ledger_folder(context.folder, topic))) {
      count += std::ranges::count(run.writes, fate, &LedgerWrite::fate);
    }
    return Answer::of(count);
  };
  return {std::move(name), Subject::Kind::kTopic, std::move(summary), answer, kAuditFactPoll};
}

FactDefinition log_fact(std::string name, std::string summary, Answer (*of)(const Audit&)) {
  const auto answer = [of](Context& context, const Snapshot&, const Subject& subject) {
    return of(take_audit(context, subject.topic));
  };
  return {std::move(name), Subject::Kind::kTopic, std::move(summary), answer, kAuditFactPoll};
}

Answer count_with_detail(std::int64_t count, std::string detail) {
  Answer answer = Answer::of(count);
  answer.detail = std::move(detail);
  return answer;
}

Answer lost_fact(const Audit& audit) {
  const std::string verdict = describe_verdict(audit, lost_after_reading(audit));
  const auto lost = audit.lost();
  return lost ? count_with_detail(*lost, verdict) : Answer::unknown(verdict);
}

Answer duplicated_fact(const Audit& audit) {
  if (!audit.unreadable.empty()) return Answer::unknown(describe_unreadable(audit));
  const std::string outside = describe_outside_duplicates(audit);
  const auto count = audit.duplicated();
  if (!count) return Answer::unknown(outside);
  const std::string names = name_records(audit.ledger, audit.findings.duplicated);
  if (names.empty()) return count_with_detail(*count, outside);
  return count_with_detail(*count, "More than once in the log: " + names + "." +
                                       (outside.empty() ? "" : "\n" + outside));
}

Answer unavailable_fact(const Audit& audit) {
  const auto count = audit.unavailable();
  if (!count) return Answer::unknown(describe_unreadable(audit) + '\n' + describe_uncounted(audit));
  return count_with_detail(*count, describe_unreadable(audit));
}

// Like `acked`, this fact needs no log, so it works when no broker runs.
Answer outside_acked_fact(Context& context, const Snapshot& cluster, const Subject& subject) {
  if (!context.limits().has(Feature::kTap)) {
    return Answer::unknown("Kafka's brokers do not note what they tell clients.");
  }
  const Uuid& topic = cluster.topic(subject.topic).id;
  const ClientNotes notes = context.logs().client_notes(topic);
  LogHistories histories;
  for (const TapNote& note : context.logs().tap_notes(topic)) {
    if (note.kind == TapNote::Kind::kAcknowledgedOutside) {
      return Answer::unknown("Brokers of release 1.1.0 did not count what they acknowledged.");
    }
    histories[note.partition].add_note(note);
  }
  return Answer::of(audit_outside_clients(notes, histories, {}).total(&OutsideProducer::acked));
}

Answer readable_fact(const Audit& audit) {
  return count_with_detail(audit.findings.counts.readable, describe_unreadable(audit));
}

Answer read_committed_fact(const Audit& audit) {
  return count_with_detail(audit.transactions.read_committed, describe_unreadable(audit));
}

template <std::int64_t TransactionFindings::*count>
Answer ending_fact(const Audit& audit) {
  if (!audit.unreadable.empty()) return Answer::unknown(describe_unreadable(audit));
  return Answer::of(audit.transactions.*count);
}

Answer torn_fact(const Audit& audit) {
  if (const auto count = audit.torn()) return count_with_detail(*count, describe_torn(audit));
  return Answer::unknown(audit.transactions.has_outside_transactions ? describe_torn(audit)
                                                                     : describe_verdict(audit, {}));
}

}  // namespace

Command audit_command() {
  return {.words = "audit",
          .summary = "Check that each acknowledged write is still in the log",
          .example = "audit orders",
          .use = Command::Use::kLooks,
          .traits = kOnlyPrints,
          .on_kafka = {.remark = "Kafka has no audit. Compare what the producer reported as sent "
                                 "with what a consumer reads."},
          .parameters = {topic_parameter()},
          .run = audit_topic};
}

std::vector<FactDefinition> audit_facts() {
  return {ledger_fact("acked", "Writes by produce and load that were acknowledged", Fate::kAcked),
          ledger_fact("failed", "Writes by produce and load that failed", Fate::kFailed),
          {"outside-acked", Subject::Kind::kTopic, "Writes by other clients that were acknowledged",
           outside_acked_fact, kAuditFactPoll},
          log_fact("lost", "Acknowledged records that the log does not have", lost_fact),
          log_fact("duplicated", "Extra copies of records in the log", duplicated_fact),
          log_fact("unavailable", "Acknowledged records on partitions that cannot be read",
                   unavailable_fact),
          log_fact("readable", "Records that a consumer can read now", readable_fact),
          log_fact("read-committed", "Records that can be read now with read_committed",
                   read_committed_fact),
          log_fact("aborted", "Records of aborted transactions",
                   ending_fact<&TransactionFindings::aborted>),
          log_fact("open", "Records of transactions that have not ended",
                   ending_fact<&TransactionFindings::open>),
          log_fact("torn", "Transactions of which only a part is committed", torn_fact)};
}

}  // namespace brokerlab::lab
