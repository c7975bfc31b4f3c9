#include "lab/classroom/grade/submission.h"

#include <fmt/core.h>

#include <map>

#include "brokerd/base/text.h"
#include "lab/course/picks.h"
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
  return name.rfind('.') == 0 ? name : name.substr(0, name.rfind('.'));
}

Variant variant_for(const HandedIn& handed, const VariantChoice& choice) {
  const std::optional<Variant>& own = handed.answer.variant;
  if (choice.variant) return *choice.variant;
  if (!choice.per_student) return own.value_or(Variant{kDefaultGradingSeed});
  return own && !own->student.empty() ? *own : variant_of_student(id_from_name(handed));
}

// It is empty if the answer surely solves the variant with which it is graded.
std::string remark_on_variant(const Submission& each, const Challenge& exercise,
                              const VariantChoice& choice) {
  const std::optional<Variant>& own = each.answer.variant;
  const std::string picks = picks_of(exercise, each.mode, each.variant.seed);
  const std::string graded = variant_name(each.variant);
  if (!own) {
    const bool is_same_for_all = choice.variant && choice.variant->student.empty();
    if (picks.empty() || is_same_for_all) return "";
    return fmt::format(
        " It was graded with {}, but it does not say which variant it solves. The student may have "
        "had another one.",
        graded);
  }
  if (picks_of(exercise, each.mode, own->seed) == picks) return "";
  return fmt::format(
      " It solves another variant: the student began the challenge {}, and it was graded with {}. "
      "To grade what the student solved, grade this file alone with {}.",
      own->student.empty() && !each.variant.student.empty() ? "without --student"
                                                            : "with " + variant_name(*own),
      graded, variant_name(*own));
}

std::string remark_on(const Submission& each) {
  const FoundAnswer& answer = each.answer;
  std::string remark;
  if (!answer.other_challenge.empty()) {
    remark += fmt::format(" It answers another challenge, {}.", in_quotes(answer.other_challenge));
  }
  // The picks are the same, but the seed also places the replicas of a topic with no --assignment.
  if (!each.may_solve_another_variant && answer.variant &&
      answer.variant->seed != each.variant.seed) {
    remark += fmt::format(" It names {}, and was graded with {}, which picks the same.",
                          variant_name(*answer.variant), variant_name(each.variant));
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

std::vector<Submission> make_submissions(std::vector<HandedIn> handed, const Challenge& exercise,
                                         const VariantChoice& choice) {
  const ClusterMode usual_mode = starting_mode(exercise.script, {}, {.chosen = choice.mode});
  const bool is_mode_fixed = choice.mode || required_mode(exercise);
  std::vector<Submission> submissions;
  for (HandedIn& one : handed) {
    Submission& each = submissions.emplace_back(Submission{std::move(one)});
    each.mode = usual_mode;
    if (!each.problem.empty()) {
      // Nothing is played, and the name of a damaged download is not the ID of a student.
      each.variant = choice.variant.value_or(Variant{kDefaultGradingSeed});
      each.grade = Grade{Grade::Verdict::kRejected, printable(each.problem)};
      continue;
    }
    each.variant = variant_for(each, choice);
    try {
      if (!is_mode_fixed) {
        each.mode = starting_mode(exercise.script, {}, {.chosen = each.answer.mode});
      }
    } catch (const BadUsage&) {
      // The exercise has no meaning in the answer's mode. The remark says so.
    }
    const bool is_an_attempt = each.answer.acts() && each.answer.other_challenge.empty();
    const std::string on_variant = is_an_attempt ? remark_on_variant(each, exercise, choice) : "";
    each.may_solve_another_variant = !on_variant.empty();
    each.remark = on_variant + remark_on(each);
  }
  warn_of_shared_ids(submissions);
  return submissions;
}

std::vector<Submission> solution_submissions(const Challenge& exercise,
                                             const VariantChoice& choice) {
  const ClusterMode mode = starting_mode(exercise.script, {}, {.chosen = choice.mode});
  const std::vector<std::uint64_t> seeds =
      choice.variant ? std::vector{choice.variant->seed} : seeds_of_variants(exercise, mode);
  std::vector<Submission> submissions;
  for (const std::uint64_t seed : seeds) {
    Submission& each = submissions.emplace_back();
    each.name = seeds.size() == 1 ? "(solution)"
                                  : fmt::format("(solution, {})", picks_of(exercise, mode, seed));
    each.is_solution = true;
    each.variant = choice.variant.value_or(Variant{seed});
    each.mode = mode;
    if (seeds.size() > 1) each.remark = fmt::format(" This variant is --seed {}.", seed);
  }
  return submissions;
}

}  // namespace brokerlab::lab
