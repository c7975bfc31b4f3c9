// `grade`: runs students' answers against an exercise, and reports on each.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/classroom/grade/commands.h"
#include "lab/classroom/grade/feedback_page.h"
#include "lab/classroom/grade/gradebooks.h"
#include "lab/classroom/grade/pool.h"
#include "lab/classroom/grade/sheet.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"
#include "lab/course/challenge.h"
#include "lab/course/course.h"
#include "lab/course/picks.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

// A lab mostly waits for its timers, so one core is enough for several labs.
constexpr std::size_t kJobsPerCore = 8;
constexpr std::size_t kDefaultJobsMax = 32;
constexpr int kJobsMax = 256;
constexpr double kFullMarkMax = 1'000'000;

struct OutputOption {
  const char* name;
  const char* example;
};
constexpr OutputOption kGradeOutputs[] = {{"--csv", "grades.csv"},
                                          {"--moodle", "worksheet.csv"},
                                          {"--canvas", "grades.csv"},
                                          {"--gradescope", "results.json"},
                                          {"--feedback", "feedback"}};

// A gradebook is filled in and not replaced, so it has checks of its own.
bool may_replace(std::string_view option, const std::string& path) {
  constexpr std::size_t kFirstBytes = 1024;
  if (option != "--csv" && option != "--gradescope") return true;
  const std::string start = read_file(path, kFirstBytes).value_or("");
  return option == "--csv" ? is_grades_csv(start) : start.starts_with(R"({"score":)");
}

void check_output_path(const OutputOption& option, const std::string& path) {
  const std::string whole = absolute_path(path);
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  const std::string_view name = option.name;
  const bool is_other_kind =
      exists && (name == "--feedback" ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode));
  const bool is_other_file =
      exists && !is_other_kind && status.st_size > 0 && !may_replace(name, path);
  if (path.empty() || is_other_kind || is_other_file || lower_case(path).ends_with(".lab") ||
      lower_case(path).ends_with(".zip")) {
    throw BadUsage(fmt::format(
        "{} would overwrite {}. Give it a new name, such as {}.{}", name, in_quotes(path),
        path == option.example ? "new-" + path : option.example,
        name == "--csv" && is_other_file ? " To fill in a site's file, use --moodle or --canvas."
                                         : ""));
  }
  const bool is_folder = exists && S_ISDIR(status.st_mode);
  if (::access((is_folder ? whole : whole.substr(0, whole.rfind('/') + 1)).c_str(), W_OK) != 0) {
    throw BadUsage(fmt::format("{}: The folder of {} is missing or cannot be written.", name,
                               in_quotes(path)));
  }
}

// Returns their absolute paths. This runs before the grading, so that a mistake wastes no work.
std::vector<std::string> checked_output_paths(const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const OutputOption& option : kGradeOutputs) {
    if (!arguments.has(option.name)) continue;
    const std::string& path = arguments.text(option.name);
    check_output_path(option, path);
    if (std::ranges::count(paths, absolute_path(path)) > 0) {
      throw BadUsage(fmt::format("Two options would write {}. Give {} another name.",
                                 in_quotes(path), option.name));
    }
    paths.push_back(absolute_path(path));
  }
  return paths;
}

std::optional<double> chosen_full_mark(const Arguments& arguments) {
  return arguments.has("--out-of") ? parse_decimal(arguments.text("--out-of")) : std::nullopt;
}

std::vector<Gradebook> open_gradebooks(const Challenge& exercise, const Arguments& arguments) {
  std::vector<Gradebook> books;
  if (arguments.has("--moodle")) {
    books.push_back(Gradebook::moodle(arguments.text("--moodle"), chosen_full_mark(arguments)));
  }
  if (arguments.has("--canvas")) {
    books.push_back(Gradebook::canvas(
        arguments.text("--canvas"), chosen_full_mark(arguments),
        arguments.has("--assignment") ? arguments.text("--assignment") : exercise.heading.title));
  }
  for (Gradebook& book : books) book.replaces_marks = arguments.has("--replace-marks");
  return books;
}

std::vector<HandedIn> handed_in_for(Console& console, const Challenge& exercise,
                                    const Arguments& arguments) {
  const std::vector<std::string>& paths = arguments.all("ANSWER");
  std::vector<std::string> own_paths = checked_output_paths(arguments);
  own_paths.push_back(absolute_path(exercise.script.name));
  const std::vector<HandedFile> files = read_handed_files(paths, own_paths, console);
  const WantedChallenge wanted{exercise.script.name, exercise.heading.title};
  // Gradescope runs its grader once for each student.
  if (arguments.has("--gradescope")) return {pick_answer(paths[0], files, wanted)};
  std::vector<HandedIn> handed = sort_by_student(files, wanted, console);
  if (!paths.empty() && handed.empty()) throw BadUsage("There is no file to grade in that folder.");
  return handed;
}

std::vector<Submission> submissions_for(Console& console, const Challenge& exercise,
                                        const Arguments& arguments) {
  const VariantChoice choice{chosen_variant(arguments), chosen_mode(arguments),
                             arguments.has("--per-student")};
  std::vector<Submission> submissions =
      make_submissions(handed_in_for(console, exercise, arguments), exercise, choice);
  if (!arguments.has("--solution")) return submissions;
  if (std::ranges::count(exercise.lines, ChallengeLine::Kind::kSolution, &ChallengeLine::kind) ==
      0) {
    throw BadUsage(exercise.script.name + " has no `solution`.");
  }
  const std::vector<Submission> solutions = solution_submissions(exercise, choice);
  if (solutions.size() == kListedVariantsMax) {
    console.note(fmt::format("The solution is played in only {} variants. There may be more.",
                             kListedVariantsMax));
  }
  submissions.insert(submissions.begin(), solutions.begin(), solutions.end());
  return submissions;
}

void write_gradescope_results(const Submission& submission, const Arguments& arguments) {
  // With no file, Gradescope tells the student that the grader has failed, which is true.
  if (submission.grade->verdict == Grade::Verdict::kLabFault) return;
  replace_file(absolute_path(arguments.text("--gradescope")),
               gradescope_results(submission, chosen_full_mark(arguments)));
}

Output run_grade(Context& context, const Arguments& arguments) {
  Console& console = context.console;
  const Challenge exercise = load_challenge(source_in_course(arguments.text("EXERCISE")));
  std::vector<Submission> submissions = submissions_for(console, exercise, arguments);
  std::vector<Gradebook> gradebooks = open_gradebooks(exercise, arguments);
  const StretchedTiming pace = chosen_pace(arguments);
  const Job job{
      .exercise_name = exercise.script.name,
      .seed = chosen_variant(arguments).value_or(Variant{kDefaultGradingSeed}).seed,
      .pace = pace,
      .simulated = arguments.has("--sim"),
      .time_limit = parse_duration(arguments.text("--timeout"), pace.lab_settings().units()),
      .pauses = arguments.has("--no-pauses") ? Pauses::kNowhere : Pauses::kUnlessTimed,
      .asks_why = arguments.has("--feedback")};
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t at_once = arguments.has("--jobs")
                                  ? arguments.integer("--jobs")
                                  : std::min(cores * kJobsPerCore, kDefaultJobsMax);
  grade_all(console, exercise.script, job, at_once, submissions);

  console.emit(show_grades(console, job, submissions));
  if (arguments.has("--csv")) write_grades_csv(console, arguments.text("--csv"), submissions);
  for (Gradebook& gradebook : gradebooks) console.note(wrap(gradebook.enter(submissions)));
  if (arguments.has("--gradescope")) write_gradescope_results(submissions.back(), arguments);
  if (arguments.has("--feedback")) {
    write_feedback_pages(arguments.text("--feedback"), exercise.heading.title, submissions);
  }
  const auto missed = [](const Submission& each) {
    return each.grade->verdict != Grade::Verdict::kPassed;
  };
  if (std::ranges::any_of(submissions, missed)) throw Refused(count_grades(submissions));
  console.note(count_grades(submissions));
  return {.streamed = true};
}

void check_grade_arguments(const Arguments& arguments) {
  if (!arguments.has("ANSWER") && (!arguments.has("--solution") || arguments.has("--gradescope"))) {
    throw BadUsage(
        "Give the answers' files, their folder or their zip, or --solution to try the exercise.");
  }
  if (chosen_variant(arguments) && arguments.has("--per-student")) {
    throw BadUsage(
        "--per-student gives each answer its own variant. Leave out --seed and --student.");
  }
  if (arguments.has("--assignment") && !arguments.has("--canvas")) {
    throw BadUsage("--assignment names a column for Canvas. Add --canvas FILE.");
  }
  if (arguments.has("--replace-marks") && !arguments.has("--moodle") &&
      !arguments.has("--canvas")) {
    throw BadUsage("--replace-marks is for a gradebook. Add --moodle FILE or --canvas FILE.");
  }
  if (arguments.has("--out-of") && !arguments.has("--moodle") && !arguments.has("--canvas") &&
      !arguments.has("--gradescope")) {
    throw BadUsage("--out-of scales the marks for a site. Add --moodle, --canvas or --gradescope.");
  }
}

void check_full_mark(const std::string& text) {
  if (const auto mark = parse_decimal(text); mark > 0 && mark <= kFullMarkMax) return;
  throw BadUsage(in_quotes(text) + " is not a full mark. Give a number above 0, such as 100.");
}

}  // namespace

Command grade_command() {
  return {
      .words = "grade",
      .summary = "Run students' answers against a challenge, and grade them",
      .example = "grade lose-a-write download.zip --csv grades.csv",
      .traits = kTakesOver,
      .parameters =
          {{"EXERCISE", text_type("EXERCISE"), "A challenge, by name or file", Count::kOne},
           {"ANSWER", text_type("ANSWER"), "Files, folders, or a course site's zip", Count::kAny},
           {"--solution", flag_type(), "Grade its own solution too, in each variant"},
           {"--seed", integer_type(0, INT64_MAX), "The variant (default: the answer's, or 1)"},
           student_option("The variant of this student"),
           {"--per-student", flag_type(), "For each answer, the variant of its student"},
           {"--csv", text_type("FILE"), "Also write the grades here"},
           {"--feedback", text_type("DIR"), "Write a page for each student here"},
           {"--moodle", text_type("FILE"), "Fill in Moodle's grading worksheet"},
           {"--canvas", text_type("FILE"), "Write or fill in a gradebook for Canvas"},
           {"--assignment", text_type("TITLE"), "The column in Canvas's gradebook"},
           {"--replace-marks", flag_type(), "Replace marks that the gradebook has already"},
           {"--gradescope", text_type("FILE"), "Write one student's results.json"},
           {"--out-of", {"N", check_full_mark}, "Scale a site's marks to this full mark"},
           {"--jobs", integer_type(1, kJobsMax), "At once (default 8 for each core)"},
           {"--timeout", duration_type(), "For each answer", {}, kDefaultAnswerTimeLimit},
           {"--no-pauses", flag_type(), "Do not let the cluster settle between commands"},
           {"--sim", flag_type(), "In simulated time: quicker, and the same every time"},
           mode_option("Overrides the answer's, and the challenge's `up`"),
           pace_parameter()},
      .check = check_grade_arguments,
      .run = run_grade,
      .details = "The status is 0 only if every answer passes."};
}

}  // namespace brokerlab::lab
