#include "lab/search/chaos/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "brokerd/base/text.h"
#include "lab/actions/clients/client_options.h"
#include "lab/cluster/timeline.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"
#include "lab/explain/audit/report.h"

namespace brokerlab::lab {
namespace {

std::string describe_risk(const LossRisk& risk) {
  const double seconds = in_seconds(risk.time.time_since_epoch());
  return risk.kind == LossRisk::Kind::kUncleanElection
             ? fmt::format("an unclean election made broker {} the leader at {:.1f} s", risk.broker,
                           seconds)
             : fmt::format(
                   "broker {} lost its disk or its unflushed data at {:.1f} s, while in "
                   "the ISR",
                   risk.broker, seconds);
}

bool any_risk(const LossRisk& /*risk*/) { return true; }

// Describes the earliest risk on that partition that passes the test, or returns "".
std::string first_risk(const std::vector<LossRisk>& risks, const TopicPartition& partition,
                       const std::function<bool(const LossRisk&)>& test) {
  const LossRisk* first = nullptr;
  for (const LossRisk& risk : risks) {
    if (risk.partition != partition || !risk.led_from || !test(risk)) continue;
    if (first == nullptr || risk.time < first->time) first = &risk;
  }
  return first != nullptr ? describe_risk(*first) : "";
}

std::string cause_of_loss(const std::vector<LossRisk>& risks, const TopicPartition& partition,
                          const LedgerWrite& write) {
  std::string cause = first_risk(risks, partition, [&](const LossRisk& risk) {
    return risk.time >= write.sent_at && risk.led_from <= write.offset;
  });
  if (!cause.empty()) return cause;
  // A replica outside the ISR may have had other records at that offset.
  return first_risk(risks, partition, [&](const LossRisk& risk) {
    return risk.time >= write.sent_at && risk.kind == LossRisk::Kind::kUncleanElection;
  });
}

std::string admitted_cause(std::string_view about, const Audit& audit, const RecordId& id,
                           const std::vector<LossRisk>& risks) {
  const LedgerRun& run = audit.ledger.at(id.run);
  const LedgerWrite& write = run.writes[id.index];
  const TopicPartition partition{audit.topic, write.partition};
  if (about == "lost") {
    return run.header.acks >= 0 ? acks_name(run.header.acks) + " does not wait for the followers"
                                : cause_of_loss(risks, partition, write);
  }
  if (about != "unread" && !run.header.idempotent) return "the producer is not idempotent";
  if (about == "duplicated" && was_renumbered(audit, id)) {
    return "the producer sent it again in a new producer epoch";
  }
  // A log that has shrunk has forgotten its producers, and its reader's position is past the new
  // end.
  return first_risk(risks, partition, any_risk);
}

std::string count_line(const ChaosRecord& record, Json::Fields& fields) {
  std::vector<std::string> parts;
  for (const auto& [name, field] : {std::pair{"acked", &AuditCounts::acked},
                                    {"failed", &AuditCounts::failed},
                                    {"lost", &AuditCounts::lost},
                                    {"duplicated", &AuditCounts::duplicated},
                                    {"reordered", &AuditCounts::reordered}}) {
    std::int64_t total = 0;
    for (const Audit& audit : record.audits) total += audit.findings.counts.*field;
    fields.emplace_back(name, total);
    parts.push_back(fmt::format("{} {}", total, name));
  }
  fields.emplace_back("writers_replaced", record.writers_replaced);
  return fmt::format("Writes: {}. Producers that gave up: {}.", join(parts, ", "),
                     record.writers_replaced);
}

std::string fault_line(const ChaosRecord& record, Json::Fields& fields) {
  std::vector<std::string> parts;
  Json::Fields kinds;
  for (const auto& [kind, count] : record.faults) {
    parts.push_back(fmt::format("{} {}", count, kind));
    kinds.emplace_back(kind, count);
  }
  fields.insert(fields.end(), {{"faults", record.fault_count()}, {"kinds", Json::object(kinds)}});
  return fmt::format("{} in {}{}{}.", counted(record.fault_count(), "fault"),
                     format_duration(record.took), parts.empty() ? "" : ": ", join(parts, ", "));
}

}  // namespace

std::int64_t ChaosRecord::fault_count() const {
  std::int64_t total = 0;
  for (const auto& [kind, count] : faults) total += count;
  return total;
}

bool ChaosRecord::passed() const {
  return std::ranges::none_of(findings, &std::string::empty, &ChaosFinding::cause);
}

std::vector<ChaosFinding> judge_audit(const Audit& audit, const std::vector<RecordId>& unread,
                                      const std::vector<LossRisk>& risks) {
  const AuditFindings& found = audit.findings;
  std::vector<ChaosFinding> findings;
  for (const auto& [about, what, ids] : {std::tuple{"lost", "lost", &found.lost},
                                         {"duplicated", "duplicated", &found.duplicated},
                                         {"reordered", "reordered", &found.reordered},
                                         {"unread", "did not give its reader", &unread}}) {
    std::map<std::pair<std::int32_t, std::string>, std::vector<RecordId>> by_partition_and_cause;
    for (const RecordId& id : *ids) {
      const LedgerWrite& write = write_of(audit, id);
      if (write.fate != Fate::kAcked) continue;
      by_partition_and_cause[{write.partition, admitted_cause(about, audit, id, risks)}].push_back(
          id);
    }
    for (const auto& [key, records] : by_partition_and_cause) {
      findings.push_back(
          {about,
           fmt::format("{} {} {}: {}.", to_string(TopicPartition{audit.topic, key.first}), what,
                       counted(std::ssize(records), "acknowledged record"),
                       name_records(audit.ledger, records)),
           key.second});
    }
  }
  // The topics of a run keep everything.
  if (found.counts.removed > 0) {
    findings.push_back({"lost", fmt::format("{} has holes where {} were.", audit.topic,
                                            counted(found.counts.removed, "acknowledged record"))});
  }
  if (!audit.unreadable.empty()) findings.push_back({"stuck", describe_unreadable(audit)});
  return findings;
}

// A leader that comes back with less may write other records at the same offsets, in the same
// epoch. An unclean election begins a new epoch, and so is no excuse.
ChaosFinding judge_difference(const TopicPartition& partition, const std::vector<LossRisk>& risks) {
  const auto is_disk = [](const LossRisk& each) { return each.kind == LossRisk::Kind::kLostDisk; };
  return {"differ",
          fmt::format("The replicas of {0} differ. See: ctl replicas {0}", to_string(partition)),
          first_risk(risks, partition, is_disk)};
}

Output show_chaos(const ChaosRecord& record) {
  Json::Fields fields = {{"passed", record.passed()},
                         {"seed", record.seed},
                         {"took_ms", record.took / Milliseconds(1)},
                         {"refused", record.refused},
                         {"recoveries", record.recoveries},
                         {"longest_recovery_ms", record.longest_recovery / Milliseconds(1)},
                         {"partitions_compared", record.partitions_compared}};
  constexpr std::size_t kWidth = kLineWidth - 2;  // The text is printed as a comment.
  const auto paragraph = [&](const std::string& text) { return wrap(text, 2, kWidth); };
  const Output usage = show_usage(record.usage);
  std::vector<std::string> lines = {
      paragraph(fault_line(record, fields)),
      paragraph(count_line(record, fields)),
      fmt::format("Recoveries: {}, the longest in {}. Partitions compared: {}.", record.recoveries,
                  format_duration(record.longest_recovery), record.partitions_compared),
      "",
      usage.text,
      ""};
  std::vector<Json> findings;
  for (const auto& [about, text, cause] : record.findings) {
    lines.push_back(paragraph(
        cause.empty() ? "FAILED: " + text : fmt::format("{} Kafka admits this: {}.", text, cause)));
    findings.push_back(Json::object(
        {{"about", about}, {"text", text}, {"cause", cause.empty() ? Json() : Json(cause)}}));
  }
  if (record.findings.empty()) {
    lines.emplace_back(
        "Passed: nothing was lost, no broker crashed, and the replicas are the same.");
  } else if (record.passed()) {
    lines.emplace_back("Passed: nothing happened that Kafka rules out.");
  }
  fields.insert(fields.end(), {{"findings", findings}, {"usage", usage.json}});
  return {join(lines, "\n"), Json::object(fields)};
}

}  // namespace brokerlab::lab
