#include "lab/classroom/grade/submission.h"

#include <fmt/core.h>

#include <map>

#include "brokerd/base/text.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

std::string variant_name(const Variant& variant) {
  return variant.student.empty() ? fmt::format("--seed {}", variant.seed)
                                 : "--student " + printable(variant.student);
}

// The ID of a student whose answer gives none. A student on Moodle never sees Moodle's number.
std::string id_from_name(const HandedIn& handed) {
  if (handed.student)
    return handed.student->site == "canvas" ? handed.student->id : handed.student->name;
  const std::string name(split(handed.name, '/').back());
  return name.substr(0, name.rfind('.'));
}

Variant variant_for(const HandedIn& handed, const VariantChoice& choice) {
  const std::optional<Variant>& own = handed.answer.variant;
  if (choice.variant) return *choice.variant;
  if (!choice.per_student) return own.value_or(Variant{kDefaultGradingSeed});
  return own && !own->student.empty() ? *own : variant_of_student(id_from_name(handed));
}

std::string remark_on(const Submission& each, const Script& exercise) {
  const FoundAnswer& answer = each.answer;
  std::string remark;
  if (!answer.challenge.empty() && answer.challenge != short_challenge_name(exercise.name)) {
    remark += fmt::format(" It begins the challenge {}.", in_quotes(answer.challenge));
  }
  if (answer.variant ? answer.variant->seed != each.variant.seed : !each.variant.student.empty()) {
    remark += fmt::format(" It was graded with {}, but it names {}.", variant_name(each.variant),
                          answer.variant ? variant_name(*answer.variant) : "no student");
  }
  if (answer.mode && *answer.mode != each.mode) {
    remark += fmt::format(" It was graded with --mode {}, but it names --mode {}.",
                          mode_name(each.mode), mode_name(*answer.mode));
  }
  return remark;
}

// A copy of another student's file still has that student's ID.
void warn_of_shared_ids(std::vector<Submission>& submissions) {
  std::map<std::string, std::vector<Submission*>> by_id;
  for (Submission& each : submissions) {
    if (each.answer.variant) by_id[each.answer.variant->student].push_back(&each);
  }
  by_id.erase("");
  for (const auto& [id, sharers] : by_id) {
    if (sharers.size() == 1) continue;
    for (Submission* const each : sharers) {
      each->warning =
          fmt::format("The answer of {} also names the student {}.",
                      in_quotes(sharers[each == sharers[0] ? 1 : 0]->name), in_quotes(id));
    }
  }
}

}  // namespace

std::vector<Submission> make_submissions(std::vector<HandedIn> handed, const Script& exercise,
                                         const VariantChoice& choice) {
  const ClusterMode usual_mode = starting_mode(exercise, {}, {.chosen = choice.mode});
  std::vector<Submission> submissions;
  for (HandedIn& one : handed) {
    Submission& each = submissions.emplace_back(Submission{std::move(one)});
    each.variant = variant_for(each, choice);
    each.mode = usual_mode;
    try {
      if (!choice.mode) each.mode = starting_mode(exercise, {}, {.chosen = each.answer.mode});
    } catch (const BadUsage&) {
      // The exercise has no meaning in the answer's mode. The remark says so.
    }
    each.remark = remark_on(each, exercise);
    if (!each.problem.empty())
      each.grade = Grade{Grade::Verdict::kRejected, printable(each.problem)};
  }
  warn_of_shared_ids(submissions);
  return submissions;
}

}  // namespace brokerlab::lab
