// `course`: lists the lessons and challenges, and takes a student through one.
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <random>

#include "brokerd/base/text.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/course/check_watcher.h"
#include "lab/course/commands.h"
#include "lab/course/judge.h"
#include "lab/course/lessons.h"
#include "lab/course/progress.h"
#include "lab/course/template.h"
#include "lab/script/modes.h"

namespace brokerlab::lab {
namespace {

constexpr std::uint64_t kDrawnSeedMax = 9999;  // Short enough to read out in class.

struct CourseItem {
  std::string name;
  bool is_challenge = false;
  Heading heading;
};

std::vector<CourseItem> course_items() {
  std::vector<CourseItem> items;
  for (const std::string& name : lesson_names()) {
    items.push_back({name, false, heading_of(load_script(name)).value_or(Heading{name})});
  }
  for (const Script& script : built_in_challenges()) {
    items.push_back({script.name, true, challenge_heading(script)});
  }
  std::ranges::stable_sort(
      items, {}, [](const CourseItem& item) { return item.heading.order.value_or(INT_MAX); });
  return items;
}

Output list_course(Context& context, const Arguments& arguments) {
  const std::optional<ClusterMode> chosen = chosen_mode(arguments);
  std::map<std::string, CourseStage> progress = read_progress(context.console);
  const auto faint = [&](const char* text) { return context.console.styled(Style::kFaint, text); };
  std::vector<Row> rows = {
      {faint("NAME"), faint("KIND"), faint("MODE"), faint("PROGRESS"), faint("TITLE")}};
  std::vector<Json> items;
  std::string next;
  for (const auto& [name, is_challenge, heading] : course_items()) {
    std::vector<std::string> modes;
    for (const ClusterMode mode : modes_of(heading)) modes.push_back(mode_name(mode));
    if (chosen && std::ranges::count(modes, mode_name(*chosen)) == 0) continue;
    const CourseStage stage = progress[name];
    const char* const kind = is_challenge ? "challenge" : "lesson";
    rows.push_back({name, kind, modes.size() > 1 ? "both" : modes[0],
                    stage == CourseStage::kNew ? "" : stage_name(stage), heading.title});
    items.push_back(Json::object({{"name", name},
                                  {"kind", kind},
                                  {"modes", modes},
                                  {"title", heading.title},
                                  {"part", heading.part.empty() ? Json() : Json(heading.part)},
                                  {"progress", stage_name(stage)}}));
    if (next.empty() && stage < CourseStage::kHelped) {
      next = "\n\nNext: ctl course start " + name + (chosen ? " --mode " + mode_name(*chosen) : "");
    }
  }
  return {format_table(rows) + next, Json::array(items)};
}

std::vector<std::string> lines_in(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

Output show_brief(Context& context, const Attempt& attempt) {
  const Challenge& challenge = attempt.challenge;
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
  }
  std::vector<Row> next;
  const std::vector<std::string> due = attempt.unanswered();
  if (!due.empty()) next.push_back({"To answer:", "ctl course answer " + join(due, " ")});
  next.push_back({"When you are done:", "ctl course check"});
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
  std::vector<std::string> words = {"run"};
  for (const char* option : {"--seed", "--timing", "--mode"}) {
    if (arguments.has(option)) words.insert(words.end(), {option, arguments.text(option)});
  }
  words.insert(words.end(), {"--", name});
  const Invocation run = parse_command(words);
  // A separate context makes the lesson play in a throwaway lab.
  Context apart(context.backend(), context.console);
  Output output = run.command->run(apart, run.arguments);
  note_progress(context.console, lower_case(name), CourseStage::kDone);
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

Output start_item(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.text("WORD");
  std::vector<std::string> names;
  for (const CourseItem& item : course_items()) {
    if (item.name == lower_case(name) && !item.is_challenge) {
      return play_lesson(context, arguments, name);
    }
    names.push_back(item.name);
  }
  if (std::ranges::count(names, lower_case(name)) == 0 && !path_exists(name)) {
    throw BadUsage(fmt::format("There is no lesson, challenge or file called {}.{} See: ctl course",
                               in_quotes(name), did_you_mean(name, names)));
  }
  Challenge challenge = load_challenge(name);
  // A challenge that has no meaning in this mode is refused before the lab is cleared.
  (void)starting_mode(challenge.script, {}, {.chosen = chosen_mode(arguments)});
  clear_lab_for_challenge(context);
  Context own(context.backend(), context.console);  // A shell's context must not keep the seed.
  own.seed = arguments.has("--seed") ? arguments.integer("--seed")
                                     : 1 + std::random_device()() % kDrawnSeedMax;
  own.mode = chosen_mode(arguments);
  if (arguments.has("--timing")) own.timing = arguments.text("--timing");
  try {
    const Attempt attempt = begin_attempt(own, std::move(challenge));
    note_progress(context.console, attempt.challenge.script.name, CourseStage::kStarted);
    return show_brief(context, attempt);
  } catch (const std::exception&) {
    // A set-up that stopped half way is of no use, and would block the next one.
    if (own.has_lab()) own.lifecycle().purge(own);
    throw;
  }
}

Attempt present_attempt(const Context& context) {
  if (auto attempt = read_attempt(context)) return std::move(*attempt);
  throw Refused(
      "No challenge has been started in this lab. Pick one from `ctl course`, and run: "
      "ctl course start NAME");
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
  std::vector<FailedCheck> misses;
  if (!attempt.passed) {
    require_open(attempt);
    Context own(context.backend(), context.console);
    misses = judge(own, attempt);
  }
  const std::string& name = attempt.challenge.script.name;
  std::vector<std::string> lines;
  std::vector<std::string> reasons;
  for (const FailedCheck& miss : misses) {
    lines.push_back(wrap(context.console.styled(Style::kBad, "MISS: ") + miss.reason, 6));
    if (!miss.seen.empty()) lines.push_back(wrap("      " + miss.seen, 6));
    reasons.push_back(miss.text());
  }
  const Json json =
      Json::object({{"name", name}, {"passed", attempt.passed}, {"reasons", reasons}});
  if (attempt.passed) {
    note_progress(context.console, name,
                  attempt.saw_solution ? CourseStage::kHelped : CourseStage::kDone);
    return {fmt::format("{} {}\n`ctl course` shows what is next, and `ctl down` stops this lab.",
                        context.console.styled(Style::kGood, "Passed:"),
                        printable(attempt.challenge.heading.title)),
            json};
  }
  context.console.emit({join(lines, "\n"), json});
  throw Refused(std::ranges::any_of(misses, &FailedCheck::final)
                    ? "Not passed. To begin again: " + attempt.restart_command()
                    : "Not yet. Go on, and check again. For a hint: ctl course hint");
}

Output give_hint(Context& context, const Arguments& /*arguments*/) {
  Attempt attempt = present_attempt(context);
  const std::vector<ChallengeLine> all = attempt.select(ChallengeLine::Kind::kHint);
  attempt.hints_seen = std::min(attempt.hints_seen + 1, std::ssize(all));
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

struct CourseAction {
  const char* name;
  const char* usage;
  const char* summary;
  Output (*run)(Context&, const Arguments&);
};

constexpr CourseAction kCourseActions[] = {
    {"list", "", "The course in teaching order, with your progress", list_course},
    {"start", "NAME|FILE", "Play a lesson, or set up a challenge in the lab", start_item},
    {"show", "", "Say again what the challenge asks", show_again},
    {"check", "", "Judge the state of the cluster", check_attempt},
    {"hint", "", "Give one more hint", give_hint},
    {"answer", "KEY=VALUE...", "Answer a mystery; the first answer counts", take_answer},
    {"solution", "", "Show a script that passes", show_solution},
    {"template", "", "Print a challenge to start your own from", show_template},
};

const CourseAction& action_in(const Arguments& arguments) {
  return *std::ranges::find(kCourseActions, arguments.text("ACTION"), &CourseAction::name);
}

void check_course_arguments(const Arguments& arguments) {
  const std::string& action = arguments.text("ACTION");
  const std::size_t words = arguments.all("WORD").size();
  if (action != "answer" && words != (action == "start" ? 1 : 0)) {
    throw BadUsage(std::string(
        trim(fmt::format("Write: ctl course {} {}", action, action_in(arguments).usage))));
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
  Type action_type = choice_type(actions);
  action_type.placeholder = "ACTION";
  return {{.words = "course",
           .summary = "List the lessons and challenges, and work through them",
           .example = "course start lose-a-write",
           .traits = kTakesOver,
           .parameters = {{"ACTION", action_type, "See below", Count::kOptional, "list"},
                          {"WORD", text_type("WORD"), "What the action needs", Count::kAny},
                          {"--seed", integer_type(0, INT64_MAX), "For start: picks the mystery"},
                          {"--timing", choice_type(timing_names()), "For start (default class)"},
                          mode_option("For start, and for list")},
           .check = check_course_arguments,
           .run =
               [](Context& context, const Arguments& arguments) {
                 return action_in(arguments).run(context, arguments);
               },
           .details = "Actions:\n" + format_table(rows)},
          check_watcher_command()};
}

}  // namespace brokerlab::lab
