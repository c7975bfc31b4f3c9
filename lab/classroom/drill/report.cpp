#include "lab/classroom/drill/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "lab/command/errors.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

struct DrillCounts {
  int given = 0;
  int printed = 0;
  // For a producer:
  int stored = 0;
  int premature = 0;
  int duplicated = 0;
  int unconfirmed_present = 0;
  std::vector<std::string> lost;
  // For a consumer:
  int repeated = 0;
  std::vector<std::string> skipped;
  std::vector<std::string> repeated_when_old;
};

// A consumer has skipped a value only if it has printed a later one. Otherwise it may be slow.
std::set<std::string> skipped_values(const DrillRecord& record) {
  std::set<std::string> skipped;
  std::set<std::string> unprinted;
  for (const DrillPhase& phase : record.phases) {
    for (const DrillValue& value : phase.values) {
      if (value.prints > 0) {
        skipped.merge(unprinted);
      } else {
        unprinted.insert(value.text);
      }
    }
  }
  return skipped;
}

DrillCounts count_values(const DrillRecord& record, const std::vector<DrillPhase>& phases) {
  const std::set<std::string> skipped = skipped_values(record);
  DrillCounts counts;
  for (const DrillPhase& phase : phases) {
    for (const DrillValue& value : phase.values) {
      ++counts.given;
      counts.printed += value.prints > 0 ? 1 : 0;
      counts.stored += value.copies > 0 ? 1 : 0;
      counts.premature += value.premature ? 1 : 0;
      counts.duplicated += std::max(value.copies - 1, 0);
      counts.unconfirmed_present += value.prints == 0 && value.copies > 0 ? 1 : 0;
      counts.repeated += std::max(value.prints - 1, 0);
      if (value.prints > 0 && value.copies == 0 && record.copies_are_known) {
        counts.lost.push_back(value.text);
      }
      if (skipped.contains(value.text)) counts.skipped.push_back(value.text);
      if (value.is_repeated_when_old) counts.repeated_when_old.push_back(value.text);
    }
  }
  return counts;
}

// Under a fault a producer may give up on a value, as long as it does not print it as safe.
std::optional<std::string> lack_of_progress(const DrillRecord& record) {
  for (const DrillPhase& phase : record.phases) {
    const DrillCounts counts = count_values(record, {phase});
    if (!phase.calm || 2 * counts.printed >= counts.given) continue;
    return fmt::format(
        "With no fault in force ({}), it confirmed {} of {} values.{}", phase.name, counts.printed,
        counts.given,
        counts.unconfirmed_present > 0 ? " Print each one as soon as it is safe." : "");
  }
  return std::nullopt;
}

constexpr const char* kUnknownCause = "The drill does not know the cause.";
constexpr const char* kAdviceOnPrinting = "Print a value only once its write has succeeded.";

std::string cause_of_losses(const DrillRecord& record, const DrillCounts& total) {
  if (total.stored == 0) {
    return std::string(
               "No value has reached the log. Use the address and the topic that it is given. ") +
           kAdviceOnPrinting;
  }
  if (!record.writes) return kUnknownCause;
  const DrillWrites& writes = *record.writes;
  std::vector<std::string> causes;
  if (writes.lost_with_acks_1 > 0) {
    causes.push_back(fmt::format(
        "A leader acknowledged {} with acks=1, which no follower had copied. Write with acks=all.",
        counted(writes.lost_with_acks_1, "record")));
  }
  if (writes.lost_with_acks_all > 0) {
    causes.push_back(fmt::format(
        "The brokers lost {} that they had acknowledged with acks=all. No program can prevent "
        "that. To see the cause, run the drill with --keep, and then `ctl why drill-0` in its lab.",
        counted(writes.lost_with_acks_all, "record")));
  }
  const std::int64_t acknowledged = writes.lost_with_acks_1 + writes.lost_with_acks_all;
  if (writes.acks.contains(0)) {
    causes.emplace_back("It writes with acks=0, which no broker answers. Write with acks=all.");
  } else if (writes.is_lost_known && acknowledged < std::ssize(total.lost)) {
    causes.push_back(std::string("It printed a value that no broker had acknowledged. ") +
                     kAdviceOnPrinting);
  }
  return causes.empty() ? kUnknownCause : join(causes, " ");
}

std::string cause_of_premature_prints(const DrillRecord& record) {
  if (!record.writes) return kUnknownCause;
  const DrillWrites& writes = *record.writes;
  std::vector<std::string> causes;
  for (const std::int16_t acks : writes.acks) {
    if (acks < 0) continue;
    causes.push_back(fmt::format(
        "It writes with acks={}, which does not wait for the followers. Write with acks=all.",
        acks));
  }
  if (writes.min_isr < 2 && !writes.acks.empty()) {
    causes.emplace_back(
        "The brokers have min.insync.replicas=1, so they acknowledge a write that has one copy, "
        "even with acks=all. No program can prevent that. Set it to 2 in the file of --config.");
  }
  if (!causes.empty()) return join(causes, " ");
  return std::string("No broker had acknowledged such a write. ") + kAdviceOnPrinting;
}

std::vector<std::string> dangers_of_producer(const DrillRecord& record, bool forbids_duplicates) {
  const DrillCounts total = count_values(record, record.phases);
  std::vector<std::string> reasons;
  if (!total.lost.empty()) {
    reasons.push_back(fmt::format("It confirmed {} that the log does not have, such as {}. {}",
                                  counted(std::ssize(total.lost), "value"), total.lost.front(),
                                  cause_of_losses(record, total)));
  }
  if (total.premature > 0) {
    reasons.push_back(fmt::format("It confirmed {} while only one replica was running. {}",
                                  counted(total.premature, "value"),
                                  cause_of_premature_prints(record)));
  }
  if (forbids_duplicates && total.duplicated > 0) {
    reasons.push_back(
        fmt::format("The log has {}. Turn idempotence on, which covers the library's retries, and "
                    "do not write a value a second time yourself.",
                    counted(total.duplicated, "duplicate")));
  }
  return reasons;
}

std::vector<std::string> dangers_of_skips(const DrillRecord& record, const DrillCounts& total) {
  std::vector<std::string> reasons;
  if (!total.skipped.empty()) {
    std::vector<std::string> parts = {fmt::format("It skipped {}, such as {}.",
                                                  counted(std::ssize(total.skipped), "value"),
                                                  total.skipped.front())};
    for (const DrillPhase& phase : record.phases) {
      if (phase.advice.empty() || count_values(record, {phase}).skipped.empty()) continue;
      parts.push_back(fmt::format("For \"{}\": {}", phase.name, phase.advice));
    }
    reasons.push_back(join(parts, " "));
  }
  return reasons;
}

std::vector<std::string> dangers_of_processor(const DrillRecord& record) {
  const DrillCounts total = count_values(record, record.phases);
  std::vector<std::string> reasons = dangers_of_skips(record, total);
  if (total.repeated > 0) {
    reasons.push_back(fmt::format(
        "The output has {}. Write the copies and commit the offsets in one transaction.",
        counted(total.repeated, "repeat")));
  }
  if (!record.copied_though_aborted.empty()) {
    reasons.push_back(
        fmt::format("It copied {}, which was aborted. Read with isolation.level=read_committed.",
                    record.copied_though_aborted.front()));
  }
  return reasons;
}

std::vector<std::string> dangers_of_consumer(const DrillRecord& record, bool forbids_duplicates) {
  const DrillCounts total = count_values(record, record.phases);
  std::vector<std::string> reasons = dangers_of_skips(record, total);
  if (!total.repeated_when_old.empty()) {
    reasons.push_back(fmt::format(
        "It repeated {} that it had printed well before a clean stop, such as {}. Use the same "
        "group at each start, and commit the offset that follows the last record processed.",
        counted(std::ssize(total.repeated_when_old), "value"), total.repeated_when_old.front()));
  } else if (forbids_duplicates && total.repeated > 0) {
    reasons.push_back(fmt::format(
        "It made {}. A commit can fail, so also keep the last offset that you have processed in a "
        "file in $BROKERLAB_STATE.",
        counted(total.repeated, "repeat")));
  }
  return reasons;
}

struct PhaseLine {
  Row cells;
  Json::Fields fields;
};

PhaseLine show_counts(DrillRole role, const DrillRecord& record, const DrillCounts& counts) {
  using std::to_string;
  if (role != DrillRole::kProducer) {
    return {{to_string(counts.given), to_string(counts.printed), to_string(counts.skipped.size()),
             to_string(counts.repeated)},
            {{"given", counts.given},
             {"processed", counts.printed},
             {"skipped", counts.skipped.size()},
             {"repeated", counts.repeated}}};
  }
  const bool known = record.copies_are_known;
  return {{to_string(counts.given), to_string(counts.printed),
           known ? to_string(counts.lost.size()) : "unknown",
           known ? to_string(counts.duplicated) : "unknown"},
          {{"given", counts.given},
           {"confirmed", counts.printed},
           {"lost", known ? Json(counts.lost.size()) : Json()},
           {"premature", counts.premature},
           {"duplicated", known ? Json(counts.duplicated) : Json()},
           {"unconfirmed_present", counts.unconfirmed_present}}};
}

std::string show_check(const Console& console, const Check& check) {
  const std::string label = fmt::format("{:<9}", capitalized(check.text) + ":");
  if (check.result == Check::Result::kUnreached) return label + " not judged";
  if (check.result == Check::Result::kPassed)
    return label + " " + console.styled(Style::kGood, "passed");
  return wrap(fmt::format("{} {} {}", label, console.styled(Style::kBad, "FAILED."), check.message),
              label.size() + 1);
}

}  // namespace

DrillVerdict verdict_on(DrillRole role, const DrillRecord& record, bool forbids_duplicates) {
  // While the format is wrong, the counts would blame the program for what it has not done.
  if (!record.format_problems.empty()) return {.misformed = record.format_problems};
  const bool is_producer = role == DrillRole::kProducer;
  const bool is_processor = role == DrillRole::kProcessor;
  DrillVerdict verdict{.unsafe = is_producer    ? dangers_of_producer(record, forbids_duplicates)
                                 : is_processor ? dangers_of_processor(record)
                                                : dangers_of_consumer(record, forbids_duplicates)};
  if (!record.stall.empty()) verdict.stuck.push_back(record.stall);
  if (const auto lack = lack_of_progress(record); lack && is_producer)
    verdict.stuck.push_back(*lack);
  if (!verdict.stuck.empty() && !record.stray.empty()) {
    verdict.stuck.push_back(fmt::format("It {} {}, which is not a value.",
                                        is_processor ? "wrote" : "printed",
                                        in_quotes(record.stray)));
  }
  return verdict;
}

std::vector<Check> checks_of(const DrillVerdict& verdict) {
  const auto check = [&](const char* name, const std::vector<std::string>& reasons) {
    const Check::Result otherwise =
        verdict.misformed.empty() ? Check::Result::kPassed : Check::Result::kUnreached;
    return Check{0, name, reasons.empty() ? otherwise : Check::Result::kFailed, join(reasons, " ")};
  };
  return {check("format", verdict.misformed), check("safety", verdict.unsafe),
          check("progress", verdict.stuck)};
}

std::string show_verdict(const Console& console, const DrillVerdict& verdict) {
  std::vector<std::string> lines;
  for (const Check& check : checks_of(verdict)) lines.push_back(show_check(console, check));
  return join(lines, "\n");
}

Json::Fields fields_of(const DrillVerdict& verdict) {
  std::vector<std::string> reasons = verdict.misformed;
  reasons.insert(reasons.end(), verdict.unsafe.begin(), verdict.unsafe.end());
  reasons.insert(reasons.end(), verdict.stuck.begin(), verdict.stuck.end());
  const bool is_judged = verdict.misformed.empty();
  return {{"passed", verdict.passed()},
          {"format", is_judged},
          {"safety", is_judged ? Json(verdict.unsafe.empty()) : Json()},
          {"progress", is_judged ? Json(verdict.stuck.empty()) : Json()},
          {"reasons", reasons}};
}

Output show_drill(const Console& console, DrillRole role, const DrillRecord& record,
                  const DrillVerdict& verdict) {
  const bool is_producer = role == DrillRole::kProducer;
  std::vector<Row> rows = {is_producer ? Row{"PHASE", "GIVEN", "CONFIRMED", "LOST", "DUPLICATED"}
                                       : Row{"PHASE", "WRITTEN", "PRINTED", "SKIPPED", "REPEATED"}};
  if (role == DrillRole::kProcessor) rows[0][2] = "COPIED";
  for (std::string& title : rows[0]) title = console.styled(Style::kFaint, title);
  std::vector<Json> phases;
  for (const DrillPhase& phase : record.phases) {
    auto [cells, fields] = show_counts(role, record, count_values(record, {phase}));
    cells.insert(cells.begin(), phase.name);
    rows.push_back(cells);
    fields.insert(fields.begin(), {{"name", phase.name},
                                   {"fault", phase.story.empty() ? Json() : Json(phase.story)}});
    phases.push_back(Json::object(fields));
  }
  std::vector<std::string> lines = {format_table(rows), "", show_verdict(console, verdict)};
  // A program that has failed needs no warning that it might have failed in another way too.
  const std::vector<std::string> untested =
      verdict.passed() ? record.untested : std::vector<std::string>();
  for (const std::string& sentence : untested)
    lines.push_back('\n' + wrap("Not tested: " + sentence));

  const DrillCounts total = count_values(record, record.phases);
  Json::Fields fields = fields_of(verdict);
  fields.insert(fields.end(), {{"untested", untested},
                               {"seed", record.seed},
                               {"exit_status", record.exit_status},
                               {is_producer ? "lost_values" : "skipped_values",
                                is_producer ? total.lost : total.skipped},
                               {"spells", Json::array(phases)}});
  for (auto& field : show_counts(role, record, total).fields) fields.push_back(std::move(field));
  if (record.config) fields.emplace_back("config", *record.config);
  return {join(lines, "\n"), Json::object(fields)};
}

}  // namespace brokerlab::lab
