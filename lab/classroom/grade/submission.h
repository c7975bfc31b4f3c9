// One row of the grades: what a student has handed in, its variant, and its grade.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/classroom/answers/handed_in.h"
#include "lab/classroom/grade/job.h"
#include "lab/course/challenge.h"

namespace brokerlab::lab {

inline constexpr std::uint64_t kDefaultGradingSeed = 1;

struct Submission : HandedIn {
  bool is_solution = false;  // It stands for the exercise's own solution, and has no text.
  Variant variant;
  ClusterMode mode = ClusterMode::kZooKeeper;
  std::string remark;   // It is added to the reason if the answer fails.
  std::string warning;  // It is for the teacher, whatever the verdict.
  bool may_solve_another_variant = false;
  std::optional<Grade> grade;
  int runs = 0;
  Duration took{};  // How long the last run took.

  // True if its points may have been lost only because of the variant.
  [[nodiscard]] bool has_doubtful_mark() const {
    return may_solve_another_variant && grade->has_mark() &&
           grade->verdict != Grade::Verdict::kPassed;
  }
};

// What the teacher has said. It wins over what an answer says.
struct VariantChoice {
  std::optional<Variant> variant;
  std::optional<ClusterMode> mode;
  bool per_student = false;  // An answer cannot choose a seed, but only name its student.
};

// Gives each its variant and mode, and a grade at once if there is nothing to run.
[[nodiscard]] std::vector<Submission> make_submissions(std::vector<HandedIn> handed,
                                                       const Challenge& exercise,
                                                       const VariantChoice& choice);
// A row for the solution in each variant, or only in the one that the teacher has chosen.
[[nodiscard]] std::vector<Submission> solution_submissions(const Challenge& exercise,
                                                           const VariantChoice& choice);

}  // namespace brokerlab::lab
