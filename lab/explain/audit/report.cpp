#include "lab/explain/audit/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "brokerd/base/text.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/timeline.h"
#include "lab/cluster/workload.h"
#include "lab/command/table.h"
#include "lab/explain/audit/gaps.h"
#include "lab/explain/audit/outside_report.h"
#include "lab/explain/audit/transaction_report.h"

namespace brokerlab::lab {
namespace {

// The text names at most this many. The counts always include all.
constexpr std::ptrdiff_t kNamesShownMax = 8;
constexpr std::size_t kLossesShownMax = 12;
constexpr std::size_t kGapsShownMax = 20;
constexpr std::size_t kRecordsListedMax = 100'000;  // In each list of the JSON.

std::string partition_of(const Audit& audit, std::int32_t index) {
  return to_string(TopicPartition{audit.topic, index});
}

std::string failure_name(Error error) {
  return error == Error::kNone ? "its producer ended first" : to_string(error);
}

std::string describe_failures(const AuditFindings& findings) {
  std::vector<std::string> parts;
  parts.reserve(findings.failures.size());
  for (const auto& [error, count] : findings.failures) {
    const bool only = findings.failures.size() == 1;
    parts.push_back(only ? failure_name(error)
                         : fmt::format("{} ({})", failure_name(error), count));
  }
  return join(parts, ", ");
}

// Records that one broker acknowledged for one partition under one acks setting.
std::string describe_loss(const Audit& audit, const std::vector<RecordId>& ids,
                          const std::set<RecordId>& seen) {
  const LedgerWrite& first = write_of(audit, ids.front());
  const std::int16_t acks = audit.ledger.at(ids.front().run).header.acks;
  const bool one = ids.size() == 1;
  std::string text =
      fmt::format("{} lost {}: {}.\n  ", partition_of(audit, first.partition),
                  counted(std::ssize(ids), "record"), name_records(audit.ledger, ids));
  const auto offset_of = [&](const RecordId& id) { return write_of(audit, id).offset; };
  const auto [lowest, highest] = std::ranges::minmax(ids, {}, offset_of);
  if (acks == 0) {
    text += fmt::format("{} sent to broker {} with acks=0.", one ? "It was" : "They were",
                        first.broker);
  } else {
    text += fmt::format("Broker {} acknowledged {} with {}, at {}.", first.broker,
                        one ? "it" : "them", acks_name(acks),
                        one ? fmt::format("offset {}", first.offset)
                            : fmt::format("offsets {}-{}", offset_of(lowest), offset_of(highest)));
  }
  const auto read = std::ranges::count_if(ids, [&](const auto& id) { return seen.contains(id); });
  if (read == 0) return text;
  return text + fmt::format(" A reader had seen {}.", one ? "it"
                                                      : read == std::ssize(ids)
                                                          ? "them all"
                                                          : fmt::format("{} of them", read));
}

std::string describe_losses(const Audit& audit, const std::set<RecordId>& seen) {
  std::map<std::tuple<std::int32_t, int, int>, std::vector<RecordId>> losses;
  for (const RecordId& id : audit.findings.lost) {
    const LedgerWrite& write = write_of(audit, id);
    losses[{write.partition, write.broker, audit.ledger.at(id.run).header.acks}].push_back(id);
  }
  std::vector<std::string> lines;
  for (const auto& [key, ids] : losses) {
    if (lines.size() == kLossesShownMax) {
      lines.emplace_back("There are more: --json names them.");
      break;
    }
    lines.push_back(describe_loss(audit, ids, seen));
  }
  return join(lines, "\n");
}

std::string count_table(const Console& console, const Audit& audit) {
  const AuditFindings& findings = audit.findings;
  const AuditCounts& counts = findings.counts;
  const std::size_t width = std::to_string(std::max(counts.sent, counts.duplicated)).size();
  std::vector<Row> rows;
  const auto add = [&](const char* name, std::int64_t count, Style style, const std::string& why) {
    const std::string number = fmt::format("{:>{}}", count, width);
    rows.push_back(
        {"", name, count > 0 ? console.styled(style, number) : number, count > 0 ? why : ""});
  };
  const auto names = [&](const char* what, const std::vector<RecordId>& ids) {
    return fmt::format("{}: {}", what, name_records(audit.ledger, ids));
  };
  add("acknowledged", counts.acked, Style::kGood, "");
  add("failed", counts.failed, Style::kWarning, describe_failures(findings));
  if (counts.pending > 0) add("waiting", counts.pending, Style::kStrong, "not answered yet");
  if (counts.unexplained > 0) {
    rows.push_back({"", "lost", console.styled(Style::kBad, fmt::format("{:>{}}", "?", width)),
                    counts.lost == 0 ? "unknown" : fmt::format("at least {}", counts.lost)});
  } else {
    add("lost", counts.lost, Style::kBad, "acknowledged, and not in the log");
  }
  if (counts.unexplained > 0) {
    add("lost or removed", counts.unexplained, Style::kBad,
        "not in the log, for an unknown reason");
  }
  add("duplicated", counts.duplicated, Style::kWarning, names("extra copies", findings.duplicated));
  add("reordered", counts.reordered, Style::kWarning, names("overtaken", findings.reordered));
  add("failed, but present", counts.unacked_present, Style::kWarning,
      names("still in the log", findings.unacked_present));
  add("unavailable", counts.unavailable, Style::kWarning, "acknowledged, and cannot be read now");
  if (counts.uncommitted > 0) {
    add("not yet readable", counts.uncommitted, Style::kWarning,
        "in the leader's log, past the high watermark");
  }
  if (counts.removed > 0)
    add("removed", counts.removed, Style::kFaint, "by retention or compaction");
  return format_table(rows);
}

std::string gap_table(const Audit& audit, std::vector<Gap> gaps, Duration gap_min) {
  if (gaps.empty())
    return "There was no gap in availability of " + format_duration(gap_min) + " or more.";
  std::string title = "Gaps in availability, when no write was acknowledged";
  if (gaps.size() > kGapsShownMax) {
    title += fmt::format(" (the {} longest of {}; --json has all)", kGapsShownMax, gaps.size());
    std::ranges::stable_sort(gaps, std::greater{}, [](auto& gap) { return gap.end - gap.start; });
    gaps.resize(kGapsShownMax);
    std::ranges::stable_sort(gaps, {}, &Gap::start);
  }
  std::vector<Row> rows;
  for (const Gap& gap : gaps) {
    const auto at = [](Instant time) { return in_seconds(time.time_since_epoch()); };
    rows.push_back({"", partition_of(audit, gap.partition), format_duration(gap.end - gap.start),
                    gap.ongoing
                        ? fmt::format("since {:.1f} s, and not over", at(gap.start))
                        : fmt::format("from {:.1f} s to {:.1f} s", at(gap.start), at(gap.end)),
                    gap.failed == 0 ? "" : counted(gap.failed, "write") + " failed"});
  }
  return title + ":\n" + format_table(rows);
}

std::string verdict_of(const Console& console, const Audit& audit, const std::set<RecordId>& seen) {
  const std::string verdict = describe_verdict(audit, seen);
  return verdict.empty() ? console.styled(Style::kGood, "No acknowledged record is lost.")
                         : verdict;
}

Json records_json(const Audit& audit, const std::vector<RecordId>& ids,
                  const std::set<RecordId>* seen = nullptr) {
  std::vector<Json> records;
  for (const RecordId& id : std::span(ids).first(std::min(ids.size(), kRecordsListedMax))) {
    const LedgerWrite& write = write_of(audit, id);
    const LedgerRun& run = audit.ledger.at(id.run);
    Json::Fields fields{{"id", to_string(id)},
                        {"value", run.value(id.index)},
                        {"partition", write.partition},
                        {"offset", write.offset == kNoOffset ? Json() : Json(write.offset)},
                        {"broker", write.fate == Fate::kAcked ? Json(write.broker) : Json()},
                        {"acks", run.header.acks},
                        {"sent_ms", milliseconds_of(write.sent_at.time_since_epoch())}};
    if (seen != nullptr) fields.emplace_back("seen", seen->contains(id));
    records.push_back(Json::object(fields));
  }
  return Json::array(records);
}

Json gaps_json(const std::vector<Gap>& gaps) {
  std::vector<Json> entries;
  entries.reserve(gaps.size());
  for (const Gap& gap : gaps) {
    entries.push_back(Json::object({{"partition", gap.partition},
                                    {"start_ms", milliseconds_of(gap.start.time_since_epoch())},
                                    {"length_ms", milliseconds_of(gap.end - gap.start)},
                                    {"failed", gap.failed},
                                    {"ongoing", gap.ongoing}}));
  }
  return Json::array(entries);
}

Json audit_json(const Audit& audit, const std::vector<Gap>& gaps, const std::set<RecordId>& seen) {
  const AuditFindings& findings = audit.findings;
  const AuditCounts& counts = findings.counts;
  Json::Fields failures;
  for (const auto& [error, count] : findings.failures) {
    failures.emplace_back(error == Error::kNone ? "unanswered" : to_string(error), count);
  }
  std::vector<Json> unreadable;
  unreadable.reserve(audit.unreadable.size());
  for (const auto& [index, reason] : audit.unreadable) {
    unreadable.push_back(Json::object({{"partition", index}, {"reason", reason}}));
  }
  return Json::object(
      {{"topic", audit.topic},
       {"sent", counts.sent},
       {"acked", counts.acked},
       {"failed", counts.failed},
       {"pending", counts.pending},
       {"lost", audit.may_miss_losses() ? Json() : Json(audit.lost_at_least())},
       {"lost_at_least", audit.lost_at_least()},
       {"unexplained", counts.unexplained},
       {"outside_writers", !audit.shared.empty()},
       {"outside_acked", audit.outside.total(&OutsideProducer::acked)},
       {"outside_producers", outside_producers_json(audit)},
       {"outside_readers", outside_readers_json(audit)},
       {"losses", ranges_json(audit.losses)},
       {"lost_seen", seen.size()},
       {"duplicated", counts.duplicated + audit.outside.total(&OutsideProducer::duplicated)},
       {"reordered", counts.reordered},
       {"unacked_present", counts.unacked_present},
       {"unavailable", counts.unavailable + audit.outside.total(&OutsideProducer::unavailable)},
       {"uncommitted", counts.uncommitted + audit.outside.total(&OutsideProducer::uncommitted)},
       {"removed", counts.removed},
       {"readable", counts.readable},
       {"transactions", transactions_json(audit)},
       {"failures", Json::object(failures)},
       {"unreadable", Json::array(unreadable)},
       {"gaps", gaps_json(gaps)},
       {"lost_records", records_json(audit, findings.lost, &seen)},
       {"duplicated_records", records_json(audit, findings.duplicated)},
       {"reordered_records", records_json(audit, findings.reordered)},
       {"unacked_present_records", records_json(audit, findings.unacked_present)}});
}

}  // namespace

std::string name_records(const Ledger& ledger, const std::vector<RecordId>& ids) {
  const auto number_of = [&](const RecordId& id) -> std::int64_t {
    const std::int64_t first = ledger.at(id.run).header.first_number;
    return first == 0 ? 0 : first + id.index;
  };
  std::vector<std::string> names;
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    const std::int64_t number = number_of(ids[first]);
    if (number == 0) {
      names.push_back("'" + printable(ledger.at(ids[first].run).value(ids[first].index)) + "'");
      continue;
    }
    while (last + 1 < ids.size() && number_of(ids[last + 1]) == number_of(ids[last]) + 1) ++last;
    names.push_back(last == first ? std::to_string(number)
                                  : fmt::format("{}-{}", number, number_of(ids[last])));
  }
  if (std::ssize(names) > kNamesShownMax) {
    *names.erase(names.begin() + kNamesShownMax - 3, names.end() - 3) = "...";
  }
  return join(names, ", ");
}

std::string describe_unreadable(const Audit& audit) {
  std::map<std::string, std::set<std::int32_t>> by_reason;
  for (const auto& [index, reason] : audit.unreadable) by_reason[reason].insert(index);
  std::vector<std::string> lines;
  lines.reserve(by_reason.size());
  for (const auto& [reason, partitions] : by_reason) {
    lines.push_back(
        fmt::format("{} cannot be read: {}.", name_partitions(audit.topic, partitions), reason));
  }
  return join(lines, "\n");
}

std::string describe_outside_doubt(const std::string& topic, const TapNote& note) {
  return fmt::format(
      "{} may have lost records of a client from outside the lab. Broker {} acknowledged them in "
      "leader epoch {}, up to offset {}, and the log cannot be shown to have kept that record. How "
      "many are lost is unknown.",
      to_string(TopicPartition{topic, note.partition}), note.broker, note.epoch, note.to + -1);
}

std::string describe_verdict(const Audit& audit, const std::set<RecordId>& seen) {
  std::vector<std::string> lines;
  if (audit.findings.counts.lost > 0) lines.push_back(describe_losses(audit, seen));
  for (const WriteRange& range : audit.outside.losses | std::views::take(kLossesShownMax)) {
    lines.push_back(describe_outside_loss(audit.topic, range));
  }
  if (audit.outside.losses.size() > kLossesShownMax) {
    lines.emplace_back("Outside clients lost more: --json has all the losses.");
  }
  for (const TapNote& note : audit.outside_doubts | std::views::take(kLossesShownMax)) {
    lines.push_back(wrap(describe_outside_doubt(audit.topic, note), 2));
  }
  if (const std::int64_t count = audit.findings.counts.unexplained; count > 0) {
    lines.push_back(wrap(fmt::format(
        "For {}, it is unknown whether retention or compaction was the cause, or a loss before "
        "that. Either they were written with acks=0 and so were told no offset, or the brokers' "
        "notes on them are missing.",
        counted(count, "missing record"))));
  }
  if (audit.misses_clients) lines.push_back(wrap(describe_uncounted(audit)));
  if (!audit.unreadable.empty()) {
    lines.push_back(describe_unreadable(audit));
    lines.emplace_back("Records that cannot be read may turn out to be safe or lost.");
  }
  return join(lines, "\n");
}

Output report_audit(const Console& console, const Audit& audit, Duration gap_min) {
  const std::vector<Gap> gaps = find_gaps(audit.ledger, audit.time, gap_min);
  const std::set<RecordId> seen = lost_after_reading(audit);
  const std::int64_t sent = audit.findings.counts.sent;
  const std::string outside = describe_outside_clients(console, audit);
  std::vector<std::string> sections;
  if (sent > 0) {
    sections.push_back(fmt::format("{} to {}{}\n{}", counted(sent, "write"), audit.topic,
                                   audit.shared.empty() ? "" : " by `ctl produce` and `ctl load`",
                                   count_table(console, audit)));
  } else if (audit.shared.empty()) {
    sections.push_back(
        fmt::format("Neither `ctl produce` nor `ctl load` has written to {}.", audit.topic));
  }
  if (!outside.empty()) sections.push_back(outside);
  if (audit.transactions.has_any()) sections.push_back(describe_transactions(console, audit));
  if (sent > 0 || !audit.shared.empty() || audit.misses_clients) {
    sections.push_back(verdict_of(console, audit, seen));
  }
  if (sent > 0) sections.push_back(gap_table(audit, gaps, gap_min));
  return {join(sections, "\n\n"), audit_json(audit, gaps, seen)};
}

}  // namespace brokerlab::lab
