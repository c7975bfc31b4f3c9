// `course`: lists the lessons and challenges, and takes a student through one.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/course/check_watcher.h"
#include "lab/course/commands.h"
#include "lab/course/course.h"
#include "lab/course/course_export.h"
#include "lab/course/course_list.h"
#include "lab/course/handout.h"
#include "lab/course/judge.h"
#include "lab/course/picks.h"
#include "lab/course/progress.h"
#include "lab/course/review.h"
#include "lab/course/run_lesson.h"
#include "lab/course/submit.h"
#include "lab/course/template.h"
#include "lab/course/variant.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

std::vector<std::string> lines_in(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Output show_brief(Context& context, const Attempt& attempt) {
  const Challenge& challenge = attempt.challenge;
  const ClusterMode mode = starting_mode(challenge.script, {}, {.chosen = attempt.chosen_mode});
  std::vector<std::string> blocks = {
      context.console.styled(Style::kStrong, printable(challenge.heading.title))};
  for (const std::string& line : lines_in(attempt.brief)) blocks.push_back(wrap(line));
  const std::vector<std::string> allowed = attempt.allowed();
  blocks.push_back(allowed.empty() ? "You may only look: ctl status, events, replicas, logs..."
                                   : "You may look, and run:\n  " + join(allowed, "\n  "));
  if (read_secret(context.folder)) {
    blocks.push_back(wrap(fmt::format(
        "This is mystery number {}. No view shows the fault until you answer, and your first "
        "answer counts. The lab's files would tell you, so please do not read them.",
        attempt.seed)));
  } else if (attempt.student.empty() && !picks_of(challenge, mode, attempt.seed).empty()) {
    blocks.push_back(fmt::format("This is variant number {}.", attempt.seed));
  }
  if (const std::string advice = grading_advice(attempt, mode); !advice.empty()) {
    blocks.push_back(advice);
  }
  std::vector<Row> next;
  const std::vector<std::string> due = attempt.unanswered();
  if (!due.empty()) next.push_back({"To answer:", "ctl course answer " + join(due, " ")});
  next.push_back({"When you are done:", "ctl course check"});
  next.push_back({"To hand it in:", "ctl course submit FILE"});
  next.push_back({"If you are stuck:", "ctl course hint"});
  blocks.push_back(format_table(next));
  return {join(blocks, "\n\n"), Json::object({{"name", challenge.script.name},
                                              {"title", challenge.heading.title},
                                              {"seed", attempt.seed},
                                              {"brief", lines_in(attempt.brief)},
                                              {"allowed", allowed},
                                              {"questions", due}})};
}

Output play_lesson(Context& context, const Arguments& arguments, const std::string& name) {
  std::vector<std::string> options;
  if (arguments.has("--mode")) options = {"--mode", arguments.text("--mode")};
  Output output = run_lesson(context, arguments, name, options);
  if (find_course_item(name)) output.text = "\nTo go on with the course: ctl course next";
  return output;
}

void clear_lab_for_challenge(Context& context) {
  if (!context.has_lab()) return;
  if (!path_exists(challenge_folder(context.folder))) {
    throw Refused(fmt::format(
        "A challenge needs an empty lab, and {} holds one of yours. Delete it with `ctl down "
        "--purge`, or set BROKERLAB_DIR to another folder.",
        printable(context.folder)));
  }
  context.lifecycle().purge(context);
}

Output start_named(Context& context, const Arguments& arguments, const std::string& name) {
  Script script = load_item_or_file(name);
  if (!is_challenge(script)) return play_lesson(context, arguments, name);
  note_if_course_is_lost(context.console, script);
  for (const char* flag : kLessonFlags) {
    if (!arguments.has(flag)) continue;
    throw BadUsage(fmt::format("{} is for lessons, and {} is a challenge. Leave it out: ctl {}",
                               flag, in_quotes(name), shown_command({"course", "start", name})));
  }
  Challenge challenge = parse_challenge(std::move(script));
  // A challenge that has no meaning in this mode is refused before the lab is cleared.
  (void)starting_mode(challenge.script, {}, {.chosen = chosen_mode(arguments)});
  clear_lab_for_challenge(context);
  Context own(context.backend(), context.console);  // A shell's context must not keep the seed.
  const Variant variant = chosen_variant(arguments).value_or(drawn_variant());
  own.seed = variant.seed;
  own.mode = chosen_mode(arguments);
  if (arguments.has("--timing")) own.timing = arguments.text("--timing");
  try {
    const Attempt attempt = begin_attempt(own, std::move(challenge), variant.student);
    note_progress(context.console, attempt.challenge.script.name, CourseStage::kStarted);
    return show_brief(context, attempt);
  } catch (const std::exception&) {
    // A set-up that stopped half way is of no use, and would block the next one.
    if (own.has_lab()) own.lifecycle().purge(own);
    throw;
  }
}

Output start_item(Context& context, const Arguments& arguments) {
  return start_named(context, arguments, arguments.text("WORD"));
}

Output start_next_item(Context& context, const Arguments& arguments) {
  // To start another challenge would delete the student's work on this one.
  if (const std::optional<Attempt> attempt = read_attempt(context); attempt && attempt->open) {
    throw Refused(
        "You are in a challenge.\nTo see it again: ctl course show\nTo leave it: ctl down");
  }
  const Course course = course_in_use();
  const CourseItem* const next =
      course.next(read_progress(context.console), chosen_mode(arguments));
  if (next != nullptr) return start_named(context, arguments, next->name);
  return {"Nothing is left to do in this course. To list it: ctl course",
          Json::object({{"name", Json()}})};
}

Output show_again(Context& context, const Arguments& /*arguments*/) {
  return show_brief(context, present_attempt(context));
}

void require_open(const Attempt& attempt) {
  if (!attempt.open)
    throw Refused("This attempt is over. For another: " + attempt.restart_command());
}

Output check_attempt(Context& context, const Arguments& /*arguments*/) {
  Attempt attempt = present_attempt(context);
  Judgement judgement = nothing_judged(attempt);
  if (attempt.passed) {
    for (CheckResult& check : judgement.checks) check.outcome = CheckResult::Outcome::kPassed;
  } else {
    require_open(attempt);
    Context own(context.backend(), context.console);
    judgement = judge(own, attempt);
  }
  const std::vector<CheckResult> misses = judgement.misses();
  const std::string& name = attempt.challenge.script.name;
  std::vector<std::string> lines;
  std::vector<std::string> reasons;
  for (const CheckResult& miss : misses) {
    const std::string& reason = miss.complaint.empty() ? miss.seen : miss.complaint;
    lines.push_back(wrap(context.console.styled(Style::kBad, "MISS: ") + reason, 6));
    if (!miss.complaint.empty()) lines.push_back(wrap("      " + miss.seen, 6));
    reasons.push_back(miss.text());
  }
  const Json json = Json::object({{"name", name},
                                  {"passed", attempt.passed},
                                  {"final", std::ranges::any_of(misses, &CheckResult::final)},
                                  {"reasons", reasons},
                                  {"checks", judgement.json()}});
  if (attempt.passed) {
    note_progress(context.console, name,
                  attempt.saw_solution ? CourseStage::kHelped : CourseStage::kDone);
    return {fmt::format("{} {}\n`ctl course next` goes on, and `ctl down` stops this lab.",
                        context.console.styled(Style::kGood, "Passed:"),
                        printable(attempt.challenge.heading.title)),
            json};
  }
  context.console.emit({join(lines, "\n"), json});
  throw Refused(std::ranges::any_of(misses, &CheckResult::final)
                    ? "Not passed. To begin again: " + attempt.restart_command()
                    : "Not yet. Go on, and check again. For a hint: ctl course hint");
}

Output give_hint(Context& context, const Arguments& /*arguments*/) {
  Attempt attempt = present_attempt(context);
  const std::vector<ChallengeLine> all = attempt.select(ChallengeLine::Kind::kHint);
  attempt.hints_seen = std::min<std::int64_t>(attempt.hints_seen + 1, std::ssize(all));
  write_attempt(context.folder, attempt);
  std::vector<std::string> hints;
  std::vector<std::string> lines;
  for (std::int64_t i = 0; i < attempt.hints_seen; ++i) {
    hints.push_back(printable(read_prose(all[i].text, attempt.variables)));
    lines.push_back(wrap(fmt::format("Hint {} of {}: {}", i + 1, all.size(), hints.back()), 2));
  }
  const std::int64_t left = std::ssize(all) - attempt.hints_seen;
  if (left == 0) lines.emplace_back("There are no more hints. To give up: ctl course solution");
  return {join(lines, "\n"), Json::object({{"hints", hints}, {"hints_left", left}})};
}

Output take_answer(Context& context, const Arguments& arguments) {
  Attempt attempt = present_attempt(context);
  require_open(attempt);
  take_replies(context, attempt, arguments.all("WORD"));
  const std::vector<std::string> due = attempt.unanswered();
  const std::vector<std::string> hidden = lines_in(due.empty() ? attempt.hidden : "");
  std::string text = "Noted.";
  if (!hidden.empty()) text += " What the lab had done:\n  ctl " + join(hidden, "\n  ctl ");
  text += due.empty() ? "\nWhen you are done: ctl course check"
                      : " Still open: ctl course answer " + join(due, " ");
  return {text, Json::object({{"questions", due}, {"hidden", hidden}})};
}

Output show_solution(Context& context, const Arguments& /*arguments*/) {
  Attempt attempt = present_attempt(context);
  std::vector<std::string> lines;
  std::vector<std::string> shown;
  for (const SourceLine& line : solution_of(attempt.challenge, attempt.variables)) {
    const std::string text = printable(line.text);
    lines.push_back(text);
    if (first_word(text) != "say") {
      shown.push_back(text);
      continue;
    }
    // As a comment, the text can be wrapped and still be run.
    for (const std::string& part : lines_in(wrap(trim(text.substr(3)), 0, kLineWidth - 2))) {
      shown.push_back(context.console.styled(Style::kFaint, "# " + part));
    }
  }
  if (lines.empty()) throw Refused("This challenge comes without a solution.");
  attempt.saw_solution = attempt.saw_solution || !attempt.passed;
  write_attempt(context.folder, attempt);
  return {join(shown, "\n"), Json::object({{"solution", lines}})};
}

Output show_template(Context& /*context*/, const Arguments& /*arguments*/) {
  return {kChallengeTemplate, Json::object({{"template", kChallengeTemplate}})};
}

Output show_handout(Context& /*context*/, const Arguments& arguments) {
  const std::string text = handout_of(load_challenge(source_in_course(arguments.text("WORD"))));
  return {text, Json::object({{"handout", text}})};
}

struct CourseAction {
  const char* name;
  const char* usage;
  const char* summary;
  Output (*run)(Context&, const Arguments&);
};

constexpr CourseAction kCourseActions[] = {
    {"list", "", "The course in teaching order, with your progress", list_course},
    {"start", "NAME|FILE", "Play a lesson, or set up a challenge in the lab", start_item},
    {"next", "", "Start the first one that you have not finished", start_next_item},
    {"review", "[NAME]", "Ask the questions again that you got wrong", review_predictions},
    {"show", "", "Say again what the challenge asks", show_again},
    {"check", "", "Judge the state of the cluster", check_attempt},
    {"hint", "", "Give one more hint", give_hint},
    {"answer", "KEY=VALUE...", "Answer a mystery; the first answer counts", take_answer},
    {"submit", "FILE", "Save your commands as an answer, and try it out", submit_answer},
    {"solution", "", "Show a script that passes", show_solution},
    {"template", "", "Print a challenge to start your own from", show_template},
    {"handout", "NAME|FILE", "Print a challenge without its solution", show_handout},
    {"export", "NAME", "Print a built-in lesson or challenge, to adapt it", export_item},
    {"use", "FOLDER|built-in", "Follow a folder of lessons and challenges", choose_course},
};

const CourseAction& action_in(const Arguments& arguments) {
  return *std::ranges::find(kCourseActions, arguments.text("ACTION"), &CourseAction::name);
}

void check_course_arguments(const Arguments& arguments) {
  const std::string& action = arguments.text("ACTION");
  const std::size_t words = arguments.all("WORD").size();
  const bool takes_a_word = action == "start" || action == "export" || action == "use" ||
                            action == "submit" || action == "handout";
  if (action == "review" && words == 1) return;
  const std::size_t wanted = takes_a_word ? 1 : 0;
  if (words == wanted + 1 && (action == "export" || action == "handout" || action == "template")) {
    std::vector<std::string> line = {"course", action};
    if (takes_a_word) line.push_back(arguments.all("WORD").front());
    throw BadUsage(
        fmt::format("`course {}` prints its text, and takes no file to write.\nIn bash, > saves "
                    "it: ctl {} > {}",
                    action, shown_command(line), shown_command({arguments.all("WORD").back()})));
  }
  if (action != "answer" && words != wanted) {
    throw BadUsage(std::string(
        trim(fmt::format("Write: ctl course {} {}", action, action_in(arguments).usage))));
  }
  // It throws for --seed with --student, and must do so before the old lab is cleared.
  (void)chosen_variant(arguments);
  if (arguments.has("--student") && action != "start" && action != "next") {
    throw BadUsage(
        "--student chooses a challenge's variant. Write: ctl course start NAME --student ID");
  }
}

}  // namespace

std::vector<Command> course_commands() {
  std::vector<std::string> actions;
  std::vector<Row> rows;
  for (const CourseAction& action : kCourseActions) {
    actions.emplace_back(action.name);
    rows.push_back({fmt::format("  {} {}", action.name, action.usage), action.summary});
  }
  return {{.words = "course",
           .summary = "List the lessons and challenges, and work through them",
           .example = "course start lose-a-write",
           .traits = kTakesOver,
           .parameters = {{"ACTION", choice_type(actions), "See below", Count::kOptional, "list"},
                          {"WORD", text_type("WORD"), "What the action needs", Count::kAny},
                          {"--seed", integer_type(0, INT64_MAX), "For start: picks the mystery"},
                          student_option("For start: the variant of this student"),
                          {"--timing", choice_type(timing_names()), "For start (default class)"},
                          mode_option("For start, next, review and list"),
                          {"--present", flag_type(), "For a lesson: a step at each key press"},
                          {"--sim", flag_type(), "For a lesson: in the simulator"}},
           .check = check_course_arguments,
           .run =
               [](Context& context, const Arguments& arguments) {
                 return action_in(arguments).run(context, arguments);
               },
           .details = "Actions:\n" + format_table(rows)},
          check_watcher_command()};
}

}  // namespace brokerlab::lab
