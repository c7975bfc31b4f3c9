#include "lab/classroom/drill/report.h"

#include <fmt/core.h>

#include "lab/command/table.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

struct DrillCounts {
  int given = 0;
  int confirmed = 0;
  int premature = 0;
  int duplicated = 0;
  int unconfirmed_present = 0;
  std::vector<std::string> lost;

  void add(const DrillPhase& phase) {
    for (const DrillValue& value : phase.values) {
      ++given;
      confirmed += value.confirmed ? 1 : 0;
      premature += value.premature ? 1 : 0;
      duplicated += std::max(value.copies - 1, 0);
      unconfirmed_present += !value.confirmed && value.copies > 0 ? 1 : 0;
      if (value.confirmed && value.copies == 0) lost.push_back(value.text);
    }
  }

  [[nodiscard]] Json as_json(Json::Fields fields) const {
    fields.insert(fields.end(), {{"given", given},
                                 {"confirmed", confirmed},
                                 {"lost", lost.size()},
                                 {"premature", premature},
                                 {"duplicated", duplicated},
                                 {"unconfirmed_present", unconfirmed_present}});
    return Json::object(fields);
  }
};

DrillCounts count_all(const std::vector<DrillPhase>& phases) {
  DrillCounts counts;
  for (const DrillPhase& phase : phases) counts.add(phase);
  return counts;
}

// Under a fault a program may give up on a value, as long as it does not print it as safe.
std::optional<std::string> lack_of_progress(const DrillRecord& record) {
  for (const DrillPhase& phase : record.phases) {
    const DrillCounts counts = count_all({phase});
    if (!phase.calm || 2 * counts.confirmed >= counts.given) continue;
    return fmt::format(
        "With no fault in force ({}), it confirmed {} of {} values.{}", phase.name,
        counts.confirmed, counts.given,
        counts.unconfirmed_present > 0 ? " Print each one as soon as it is safe." : "");
  }
  return std::nullopt;
}

}  // namespace

DrillVerdict verdict_on(const DrillRecord& record, bool forbids_duplicates) {
  const DrillCounts total = count_all(record.phases);
  DrillVerdict verdict;
  if (!total.lost.empty()) {
    verdict.unsafe.push_back(
        fmt::format("It confirmed {} that the log does not have, such as {}. Write with acks=all, "
                    "and print a value only once its write has succeeded.",
                    counted(std::ssize(total.lost), "value"), total.lost.front()));
  }
  if (total.premature > 0) {
    verdict.unsafe.push_back(fmt::format("It confirmed {} while only one replica was running.",
                                         counted(total.premature, "value")));
  }
  if (forbids_duplicates && total.duplicated > 0) {
    verdict.unsafe.push_back(fmt::format("The log has {}. Turn idempotence on.",
                                         counted(total.duplicated, "duplicate")));
  }
  if (!record.stall.empty()) verdict.stuck.push_back(record.stall);
  if (const auto lack = lack_of_progress(record)) verdict.stuck.push_back(*lack);
  if (!verdict.stuck.empty() && !record.stray.empty()) {
    verdict.stuck.push_back("It printed " + in_quotes(record.stray) + ", which is not a value.");
  }
  return verdict;
}

Output show_drill(const Console& console, const DrillRecord& record, const DrillVerdict& verdict) {
  std::vector<Row> rows = {{"SPELL", "GIVEN", "CONFIRMED", "LOST", "DUPLICATED"}};
  for (std::string& title : rows[0]) title = console.styled(Style::kFaint, title);
  std::vector<Json> phases;
  for (const DrillPhase& phase : record.phases) {
    const DrillCounts counts = count_all({phase});
    rows.push_back({phase.name, std::to_string(counts.given), std::to_string(counts.confirmed),
                    std::to_string(counts.lost.size()), std::to_string(counts.duplicated)});
    phases.push_back(
        counts.as_json({{"name", phase.name}, {"fault", phase.calm ? Json() : Json(phase.story)}}));
  }
  const auto line = [&](std::string_view label, const std::vector<std::string>& reasons) {
    if (reasons.empty()) return fmt::format("{} {}", label, console.styled(Style::kGood, "passed"));
    return wrap(
        fmt::format("{} {} {}", label, console.styled(Style::kBad, "FAILED."), join(reasons, " ")),
        label.size() + 1);
  };
  std::vector<std::string> reasons = verdict.unsafe;
  reasons.insert(reasons.end(), verdict.stuck.begin(), verdict.stuck.end());
  const DrillCounts total = count_all(record.phases);
  return {fmt::format("{}\n\n{}\n{}", format_table(rows), line("Safety:  ", verdict.unsafe),
                      line("Progress:", verdict.stuck)),
          total.as_json({{"passed", verdict.passed()},
                         {"safety", verdict.unsafe.empty()},
                         {"progress", verdict.stuck.empty()},
                         {"reasons", reasons},
                         {"seed", record.seed},
                         {"exit_status", record.exit_status},
                         {"lost_values", total.lost},
                         {"spells", Json::array(phases)}})};
}

}  // namespace brokerlab::lab
