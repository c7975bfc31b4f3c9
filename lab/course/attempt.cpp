#include "lab/course/attempt.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/concealment.h"
#include "lab/cluster/files.h"
#include "lab/cluster/logs.h"
#include "lab/cluster/timeline.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"
#include "lab/course/action_log.h"
#include "lab/course/check_watcher.h"
#include "lab/script/player.h"

namespace brokerlab::lab {
namespace {

constexpr const char* kAttemptFormat = "1";

std::string attempt_file(const std::string& lab) {
  return challenge_folder(lab) + "/attempt.properties";
}
std::string challenge_copy(const std::string& lab) {
  return challenge_folder(lab) + "/challenge.lab";
}

Properties with_prefix_removed(const Properties& stored, std::string_view prefix) {
  Properties found;
  for (const auto& [key, value] : stored) {
    if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
  }
  return found;
}

void add_line(std::string& lines, const std::string& line) {
  lines += (lines.empty() ? "" : "\n") + line;
}

// Keeps what is said. Even what a step waits for could give a mystery away.
class SetUpView : public SilentView {
 public:
  SetUpView(Console& console, std::string& brief) : SilentView(console), brief_(brief) {}
  void show(const Cue& cue) override {
    if (cue.kind == Cue::Kind::kSay) add_line(brief_, cue.text);
  }
  void progress(std::string_view /*message*/) override { console_.progress("Setting up..."); }

 private:
  std::string& brief_;
};

void play_hidden(Player& player, const Step& step, int line, Secret& secret) {
  Context& context = player.context();
  const EventId before = context.logs().next_event_id();
  if (!secret.set_up) {
    secret.set_up = Secret::SetUp{before, ::getpid()};
    make_folder(challenge_folder(context.folder), 0);
    keep_secret(context.folder, secret);
  }
  player.play(step, line);
  for (const JournalEntry& entry : recent_events(context)) {
    if (entry.actor != "ctl" || entry.id < before) continue;
    secret.actions.insert(entry.id);
    if (entry.event.what.is<event::Pause>()) secret.paused.push_back(entry.event.broker.value());
  }
}

void play_set_up(Context& context, Attempt& attempt) {
  SetUpView view(context.console, attempt.brief);
  Player player(context, view);
  player.begin(attempt.challenge.script);
  Secret secret;
  for (const ChallengeLine& line : attempt.challenge.lines) {
    const bool hidden = line.kind == ChallengeLine::Kind::kHidden;
    if (line.judges || (!hidden && line.kind != ChallengeLine::Kind::kStep)) continue;
    at_line(attempt.challenge.script.name, line.number, [&] {
      const Step step = parse_step(line.guard + line.text, player.variables());
      if (!hidden || step.invocation.command == nullptr) return player.play(step, line.number);
      play_hidden(player, step, line.number, secret);
      add_line(attempt.hidden, step.text);
    });
  }
  context.console.progress("");
  attempt.variables = player.variables();
  if (std::exchange(secret.set_up, std::nullopt)) keep_secret(context.folder, secret);
}

}  // namespace

std::vector<std::string> Attempt::allowed() const {
  std::vector<std::string> lines;
  for (const ChallengeLine& line : select(ChallengeLine::Kind::kAllow)) {
    lines.push_back(printable(join(read_words(line.text, variables), " ")));
  }
  return lines;
}

std::vector<MysteryQuestion> Attempt::questions() const {
  std::vector<MysteryQuestion> all;
  for (const ChallengeLine& line : select(ChallengeLine::Kind::kAnswer)) {
    all.push_back(parse_mystery_question(read_words(line.text, variables)));
  }
  return all;
}

std::vector<std::string> Attempt::unanswered() const {
  std::vector<std::string> forms;
  for (const MysteryQuestion& question : questions()) {
    if (!replies.contains(question.key) && std::ranges::count(forms, question.form()) == 0) {
      forms.push_back(question.form());
    }
  }
  return forms;
}

std::string Attempt::restart_command() const {
  return "ctl course start " + shown_command({challenge.script.name}) +
         (student.empty() ? "" : " --student " + shown_command({student})) +
         (chosen_mode ? " --mode " + mode_name(*chosen_mode) : "");
}

std::string challenge_folder(const std::string& lab_folder) { return lab_folder + "/challenge"; }

std::optional<Attempt> read_attempt(const Context& context) {
  const std::string& lab_folder = context.folder;
  const auto text = read_file(attempt_file(lab_folder));
  if (!text || !context.has_lab()) return std::nullopt;
  Properties stored = parse_properties(*text);
  if (stored["format"] != kAttemptFormat) {
    throw Refused("Another version of ctl began this lab's challenge. End it: ctl down --purge");
  }
  const std::string source = read_file(challenge_copy(lab_folder)).value_or("");
  return Attempt{.challenge = parse_challenge({stored["name"], source_lines(source)}),
                 .seed = static_cast<std::uint64_t>(parse_integer(stored["seed"]).value_or(0)),
                 .open = stored["state"] == "open",
                 .passed = stored["state"] == "passed",
                 .saw_solution = stored.contains("solution"),
                 .hints_seen = parse_integer(stored["hints"]).value_or(0),
                 .brief = stored["brief"],
                 .hidden = stored["hidden"],
                 .variables = with_prefix_removed(stored, "let."),
                 .replies = with_prefix_removed(stored, "answer."),
                 .chosen_mode = parse_mode(stored["mode"]),
                 .student = stored["student"]};
}

Attempt present_attempt(const Context& context) {
  if (auto attempt = read_attempt(context)) return std::move(*attempt);
  throw Refused(
      "No challenge has been started in this lab. Pick one from `ctl course`, and run: "
      "ctl course start NAME");
}

void write_attempt(const std::string& lab_folder, const Attempt& attempt) {
  const char* const ending = attempt.passed ? "passed" : "over";
  Properties stored = {{"format", kAttemptFormat},
                       {"name", attempt.challenge.script.name},
                       {"seed", std::to_string(attempt.seed)},
                       {"state", attempt.open ? "open" : ending},
                       {"hints", std::to_string(attempt.hints_seen)},
                       {"brief", attempt.brief},
                       {"hidden", attempt.hidden}};
  if (attempt.chosen_mode) stored["mode"] = mode_name(*attempt.chosen_mode);
  if (!attempt.student.empty()) stored["student"] = attempt.student;
  if (attempt.saw_solution) stored["solution"] = "seen";
  for (const auto& [name, value] : attempt.variables) stored["let." + name] = value;
  for (const auto& [key, value] : attempt.replies) stored["answer." + key] = value;
  replace_file(attempt_file(lab_folder), format_properties(stored));
}

Attempt begin_attempt(Context& context, Challenge challenge, std::string student) {
  Attempt attempt{.challenge = std::move(challenge),
                  .seed = context.seed.value(),
                  .chosen_mode = context.mode,
                  .student = std::move(student)};
  play_set_up(context, attempt);

  make_folder(challenge_folder(context.folder), 0);
  replace_file(challenge_copy(context.folder), source_text(attempt.challenge.script.lines));
  write_attempt(context.folder, attempt);
  start_check_watcher(context, attempt);
  begin_action_log(context);
  return attempt;
}

void take_replies(Context& context, Attempt& attempt, const std::vector<std::string>& words) {
  const std::vector<MysteryQuestion> questions = attempt.questions();
  if (questions.empty()) throw BadUsage("This challenge asks no question. It judges the cluster.");
  std::vector<std::string> forms;
  forms.reserve(questions.size());
  for (const MysteryQuestion& question : questions) forms.push_back(question.form());
  const std::string usage = "Write: ctl course answer " + join(forms, " ");
  if (words.empty()) throw BadUsage(usage);
  Properties replies = attempt.replies;
  for (const std::string& word : words) {
    const std::size_t equals = std::min(word.find('='), word.size());
    const std::string key = lower_case(trim(word.substr(0, equals)));
    const std::string reply = lower_case(trim(word.substr(std::min(equals + 1, word.size()))));
    const auto question = std::ranges::find(questions, key, &MysteryQuestion::key);
    if (question == questions.end() || reply.empty() ||
        (!question->choices.empty() && std::ranges::count(question->choices, reply) == 0)) {
      throw BadUsage(fmt::format("{} does not answer the question. {}", in_quotes(word), usage));
    }
    if (replies.emplace(key, reply).first->second == reply) continue;
    throw Refused(fmt::format("The first answer counts, and it was {}={}. For a new mystery: {}",
                              key, printable(replies[key]), attempt.restart_command()));
  }
  attempt.replies = replies;
  log_replies(context, words);
  write_attempt(context.folder, attempt);
  if (attempt.unanswered().empty()) give_up_secret(context.folder);
}

void close_attempt(const std::string& lab_folder, Attempt& attempt) {
  attempt.open = false;
  write_attempt(lab_folder, attempt);
  give_up_secret(lab_folder);
}

}  // namespace brokerlab::lab
