#include "lab/course/action_log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/pending.h"
#include "lab/command/help.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kActionLogHeader = "brokerlab-actions 1\n";
constexpr std::string_view kAnswerHeader = "# Brokerlab answer, format 1.";
constexpr double kRepeatedPauseSessionsMax = 5;

struct LoggedAction {
  Duration began{};  // On the lab's clock, so a time in which that was frozen is no pause.
  Duration ended{};
  bool was_settled = false;  // When it began, the cluster had finished reacting.
  std::string line;          // Empty for the start of the attempt.
};

std::string action_log_file(const Context& context) {
  return challenge_folder(context.folder) + "/actions";
}

Duration lab_time(const Context& context) { return context.now().time_since_epoch(); }

LoggedAction begin_action(const Context& context) {
  return {.began = lab_time(context), .was_settled = !pending_change(context.snapshot())};
}

// Commands in two terminals may end at the same time, so a line is added with a single write.
void end_action(const Context& context, const LoggedAction& action, const std::string& line) {
  const std::string entry =
      fmt::format("{}\t{}\t{}\t{}\n", action.began.count(), lab_time(context).count(),
                  action.was_settled ? "settled" : "reacting", line);
  const std::string path = action_log_file(context);
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file.is_open() && errno == ENOENT) return;  // A release without this log began the attempt.
  if (!file.is_open() || ::write(file.get(), entry.data(), entry.size()) != std::ssize(entry)) {
    throw_system_error("write", path);
  }
}

std::vector<LoggedAction> read_actions(const Context& context, const Attempt& attempt) {
  const std::string text = read_file(action_log_file(context)).value_or("");
  if (!text.starts_with(kActionLogHeader)) {
    throw Refused(
        "Another version of ctl began this challenge, so your commands were not noted. Write them "
        "into a file, one in each line, or begin again: " +
        attempt.restart_command());
  }
  std::vector<LoggedAction> actions;
  for (const std::string_view entry : split(text, '\n')) {
    const std::vector<std::string_view> fields = split(entry, '\t');
    if (fields.size() != 4) continue;
    actions.push_back({Duration(parse_integer(fields[0]).value_or(0)),
                       Duration(parse_integer(fields[1]).value_or(0)), fields[2] == "settled",
                       std::string(fields[3])});
  }
  std::ranges::stable_sort(actions, {}, &LoggedAction::began);
  return actions;
}

double sessions_in(const Context& context, Duration span) {
  return in_seconds(std::max(span, Duration::zero())) / in_seconds(context.units().session);
}

std::vector<std::string> values_to_log(const Context& context, const Parameter& parameter,
                                       const Arguments& arguments) {
  std::vector<std::string> values = arguments.all(parameter.name);
  if (parameter.type.placeholder != duration_type().placeholder) return values;
  for (std::string& value : values) {
    const bool is_absolute = parse_duration(value, {}) > Duration::zero();
    if (is_absolute) value = in_sessions(sessions_in(context, context.duration(value)));
  }
  return values;
}

// `records` is how many records the command has sent, if it is a `produce`.
std::string line_to_log(const Context& context, const Command& command, const Arguments& arguments,
                        std::int64_t records) {
  std::vector<std::string> positional;
  std::vector<std::string> options;
  for (const Parameter& parameter : command.parameters) {
    if (!arguments.has(parameter.name)) continue;
    for (const std::string& value : values_to_log(context, parameter, arguments)) {
      if (is_option(parameter)) options.push_back(parameter.name);
      if (parameter.type.placeholder.empty()) break;
      (is_option(parameter) ? options : positional).push_back(value);
    }
  }
  // An answer has no standard input, so it writes the same number of other values.
  if (command.words == "produce" && !arguments.has("VALUE") && !arguments.has("--count")) {
    if (records == 0) return "";
    options.insert(options.end(), {"--count", std::to_string(records)});
  }
  if (std::ranges::any_of(positional, [](const std::string& word) { return word[0] == '-'; })) {
    options.emplace_back("--");
    std::swap(options, positional);
  }
  positional.insert(positional.end(), options.begin(), options.end());
  return std::string(trim(command.words + " " + shown_command(positional)));
}

std::int64_t records_sent(const Command& command, const Output& output) {
  constexpr std::string_view kField = R"("sent":)";
  const std::string_view json = output.json.text();
  if (command.words != "produce" || json.find(kField) == std::string_view::npos) return 0;
  return parse_integer(split(json.substr(json.find(kField) + kField.size()), ',')[0]).value_or(0);
}

std::string start_line(const Context& context, const Attempt& attempt) {
  const std::string& name = attempt.challenge.script.name;
  std::vector<std::string> words = {"course", "start", name.substr(name.rfind('/') + 1)};
  if (attempt.student.empty()) {
    words.insert(words.end(), {"--seed", std::to_string(attempt.seed)});
  } else {
    words.insert(words.end(), {"--student", attempt.student});
  }
  words.insert(words.end(), {"--mode", mode_name(context.settings().mode)});
  return shown_command(words);
}

}  // namespace

void begin_action_log(Context& context) {
  replace_file(action_log_file(context), kActionLogHeader);
  end_action(context, {.began = lab_time(context)}, "");
}

Output run_and_log(Context& context, const Command& command, const Arguments& arguments,
                   const std::function<Output()>& run) {
  const LoggedAction action = begin_action(context);
  // A command that is refused or interrupted may have had an effect, as a write that timed out has.
  const auto log_as_tried = [&] {
    end_action(context, action, "try " + line_to_log(context, command, arguments, 1));
  };
  Output output;
  try {
    output = run();
  } catch (const Refused&) {
    log_as_tried();
    throw;
  } catch (const Interrupted&) {
    log_as_tried();
    throw;
  }
  const std::string line = line_to_log(context, command, arguments, records_sent(command, output));
  if (!line.empty()) end_action(context, action, line);
  return output;
}

void log_replies(Context& context, const std::vector<std::string>& replies) {
  end_action(context, begin_action(context), "answer " + shown_command(replies));
}

std::string logged_answer(Context& context, const Attempt& attempt, LongPauses long_pauses) {
  std::vector<std::string> lines = {
      fmt::format("{} It does again what you did in the challenge.", kAnswerHeader),
      start_line(context, attempt),
      std::string(kAnswerTitleComment) + printable(attempt.challenge.heading.title)};
  const std::vector<LoggedAction> actions = read_actions(context, attempt);
  Duration last_end{};
  const auto add_wait = [&](Duration until) {
    const double sessions = sessions_in(context, until - last_end);
    lines.push_back("wait " + in_sessions(std::min(sessions, kRepeatedPauseSessionsMax)));
  };
  bool has_acted = false;
  for (const LoggedAction& action : actions) {
    if (!action.line.empty()) {
      if (!action.was_settled || long_pauses == LongPauses::kWait) add_wait(action.began);
      if (action.was_settled && has_acted) lines.emplace_back("settle");
      lines.push_back(action.line);
      has_acted = true;
    }
    last_end = std::max(last_end, action.ended);
  }
  if (long_pauses == LongPauses::kWait) add_wait(lab_time(context));
  return join(lines, "\n") + "\n";
}

bool is_logged_answer(std::string_view first_bytes) {
  return first_bytes.starts_with(kAnswerHeader);
}

std::string in_sessions(double sessions) {
  std::string number = fmt::format("{:.4f}", sessions);
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number + "session";
}

}  // namespace brokerlab::lab
