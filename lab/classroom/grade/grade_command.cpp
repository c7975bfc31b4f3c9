// `grade`: runs students' answers against an exercise, and reports on each.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_backend.h"
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/grade/pool.h"
#include "lab/classroom/grade/sheet.h"
#include "lab/cluster/files.h"
#include "lab/cluster/throwaway.h"
#include "lab/course/challenge.h"
#include "lab/course/course.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

// A lab mostly waits for its timers, so one core is enough for several labs.
constexpr std::size_t kJobsPerCore = 4;
constexpr std::size_t kDefaultJobsMax = 32;
constexpr int kJobsMax = 256;

// This runs before the grading, so that a mistake in the path does not waste the work.
void check_csv_path(const std::string& path) {
  const std::string whole = absolute_path(path);
  struct stat status {};
  const bool is_special = ::stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  if (path.empty() || is_special || lower_case(path).ends_with(".lab")) {
    throw BadUsage(fmt::format("--csv would overwrite {}. Give it a name such as grades.csv.",
                               in_quotes(path)));
  }
  if (::access(whole.substr(0, whole.rfind('/') + 1).c_str(), W_OK) != 0) {
    throw BadUsage("--csv: The folder of " + in_quotes(path) + " is missing or cannot be written.");
  }
}

std::vector<Submission> submissions_for(Context& context, const Challenge& exercise,
                                        const Arguments& arguments) {
  std::vector<Submission> submissions =
      find_submissions(arguments.all("ANSWER"), arguments.text("EXERCISE"), context.console);
  if (arguments.has("ANSWER") && submissions.empty()) {
    throw BadUsage("There is no .lab or .txt file to grade in that folder.");
  }
  if (!arguments.has("--solution")) return submissions;
  if (std::ranges::count(exercise.lines, ChallengeLine::Kind::kSolution, &ChallengeLine::kind) ==
      0) {
    throw BadUsage(exercise.script.name + " has no `solution`.");
  }
  submissions.insert(submissions.begin(), {"(solution)"});
  return submissions;
}

Output run_grade(Context& outer, const Arguments& arguments) {
  const Challenge exercise = load_challenge(source_in_course(arguments.text("EXERCISE")));
  if (arguments.has("--csv")) check_csv_path(arguments.text("--csv"));
  std::vector<Submission> submissions = submissions_for(outer, exercise, arguments);
  StretchedTiming pace = chosen_pace(arguments);
  pace.mode = starting_mode(exercise.script, {}, {.chosen = chosen_mode(arguments)});
  const Job job{
      .exercise_name = exercise.script.name,
      .seed = static_cast<std::uint64_t>(arguments.integer("--seed")),
      .pace = pace,
      .simulated = arguments.has("--sim"),
      .time_limit = parse_duration(arguments.text("--timeout"), pace.lab_settings().units())};
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t at_once = arguments.has("--jobs")
                                  ? arguments.integer("--jobs")
                                  : std::min(cores * kJobsPerCore, kDefaultJobsMax);
  {
    const TemporaryFolder scratch(outer.console);
    Context context(open_process_lab(scratch.path()), outer.console);
    grade_all(context, exercise.script, job, at_once, submissions);
  }
  outer.console.emit(show_grades(outer.console, job, submissions));
  if (arguments.has("--csv")) {
    replace_file(absolute_path(arguments.text("--csv")), grades_as_csv(submissions));
  }
  const auto missed = [](const Submission& each) {
    return each.grade->verdict != Grade::Verdict::kPassed;
  };
  if (std::ranges::any_of(submissions, missed)) throw Refused(count_grades(submissions));
  outer.console.note(count_grades(submissions));
  return {.streamed = true};
}

void check_grade_arguments(const Arguments& arguments) {
  if (arguments.has("ANSWER") || arguments.has("--solution")) return;
  throw BadUsage("Give the answers' files or their folder, or --solution to try the exercise.");
}

}  // namespace

Command grade_command() {
  return {
      .words = "grade",
      .summary = "Run students' answers against a challenge, and grade them",
      .example = "grade lose-a-write answers/ --csv grades.csv",
      .traits = kTakesOver,
      .parameters = {{"EXERCISE", text_type("EXERCISE"), "A challenge, by name or file",
                      Count::kOne},
                     {"ANSWER", text_type("ANSWER"), "Scripts, or folders of them", Count::kAny},
                     {"--solution", flag_type(), "Grade the challenge's own solution too"},
                     {"--seed", integer_type(0, INT64_MAX), "Picks the mystery", {}, "1"},
                     {"--csv", text_type("FILE"), "Also write the grades here"},
                     {"--jobs", integer_type(1, kJobsMax), "At once (default 4 for each core)"},
                     {"--timeout", duration_type(), "For each answer", {}, "50session"},
                     {"--sim", flag_type(), "In simulated time: quicker, and the same every time"},
                     mode_option("Overrides the challenge's `up`"),
                     pace_parameter()},
      .check = check_grade_arguments,
      .run = run_grade,
      .details = "The status is 0 only if every answer passes."};
}

}  // namespace brokerlab::lab
