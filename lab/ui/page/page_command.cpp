#include "lab/ui/page/page_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/load_report.h"
#include "lab/command/advice/typed_command.h"
#include "lab/command/vocabulary.h"
#include "lab/course/answer_limits.h"
#include "lab/script/command_words.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kProducedBytesMax = 10'000'000;  // By one simulated `produce`.
constexpr const char* kSimulatedOnPage = "A simulated cluster on the page";
// A browser's program lacks these, and would say that they do not exist.
constexpr std::string_view kInstalledCommands[] = {
    "app", "chaos", "doctor", "drill", "grade", "labs", "replay", "shell", "sim", "watch", "web"};

[[noreturn]] void refuse_on_page(const std::string& what) {
  throw BadUsage(fmt::format("The page cannot {}. That needs `ctl` in a terminal.", what));
}

bool may_run_on_page(const Command& command) {
  return command.traits.on_page || command.traits.in_answers || command.words == "down";
}

void check_course_action(const std::string& action) {
  if (action == "submit") throw BadUsage("To save your answer, press Save answer.");
  if (action == "use" || action == "handout" || action == "export" || action == "review")
    refuse_on_page(fmt::format("run `course {}`", action));
}

}  // namespace

bool PageCommand::is(std::string_view words) const {
  if (invocation.command == nullptr) return false;
  const std::string& own = invocation.command->words;
  return own == words ||
         (own == "course" && words == "course " + invocation.arguments.text("ACTION"));
}

PageCommand parse_page_command(const std::string& line) {
  if (line.size() > kPageLineBytesMax)
    throw BadUsage(fmt::format("A command may have at most {} bytes.", kPageLineBytesMax));
  const std::vector<SourceLine> lines = source_lines(line);
  if (lines.size() != 1) throw BadUsage("Give one command, such as `status`. To list them: help");
  std::vector<std::string> words = read_command_words(lines[0].text, {});
  // A browser's program has no `run`, and on the page it means the same.
  if (words.size() > 1 && lower_case(words[0]) == "run") {
    words[0] = "start";
    words.insert(words.begin(), "course");
  }
  if (!words.empty() && std::ranges::count(kInstalledCommands, words[0]) > 0)
    refuse_on_page(fmt::format("run `{}`", words[0]));
  PageCommand command{lines[0].text, parse_typed_command(words, {})};
  if (command.invocation.lab) refuse_on_page("choose another lab");
  if (command.is("course")) {
    check_course_action(command.invocation.arguments.text("ACTION"));
  } else if (!command.invocation.help) {
    check_reach(command.invocation);
  }
  return command;
}

bool is_never_on_page(const std::string& word) {
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (split(command.words, ' ')[0] == word && may_run_on_page(command)) return false;
    }
  }
  return word != "course" && word != "help";
}

void check_reach(const Invocation& invocation) {
  const Command& command = *invocation.command;
  const Arguments& arguments = invocation.arguments;
  if (command.words == "record") throw BadUsage("To save a recording, press Record.");
  if (!may_run_on_page(command)) refuse_on_page(fmt::format("run `{}`", command.words));
  if (command.words == "down" && arguments.has("--purge")) {
    throw BadUsage(
        "The page cannot use --purge. For a new simulated cluster, press Course, and then Start "
        "three brokers. `start 4` adds a broker. To delete a real lab, use `ctl` in a terminal.");
  }
  for (const Parameter& parameter : command.parameters) {
    const std::string& name = parameter.name;
    const bool reaches_out = parameter.type.placeholder == "FILE" || name == "--follow" ||
                             name == "--port" || name == "--zookeeper-port" || name == "--serve" ||
                             name == "--purge" || name == "--allow-other-users";
    if (reaches_out && arguments.has(name)) refuse_on_page("use " + name);
  }
  for (const std::string& setting : broker_settings_in(command, arguments)) {
    if (setting.find(kValueToCome) != std::string::npos) continue;  // It is checked when it runs.
    const std::string name = parse_settings({setting}).begin()->first;
    const bool is_timer = name.starts_with("zookeeper.") && name.ends_with(".ms");
    if (!is_timer && !stays_in_lab(name)) {
      throw BadUsage(fmt::format(
          "The page cannot set {}. It sets only what a broker knows, and no path, address or id.",
          in_quotes(name)));
    }
  }
}

void check_size(Context& context, const Invocation& invocation) {
  const Command& command = *invocation.command;
  const Arguments& arguments = invocation.arguments;
  const auto refuse = [](const std::string& limit) {
    throw BadUsage(fmt::format("{} may have at most {}.", kSimulatedOnPage, limit));
  };
  if (command.words == "up" && arguments.integer("--brokers") > kGradedBrokersMax)
    refuse(fmt::format("{} brokers", kGradedBrokersMax));
  if (command.words == "produce" && arguments.has("--count") && arguments.has("--key") &&
      arguments.integer("--count") * std::ssize(arguments.text("--key")) > kProducedBytesMax) {
    refuse(format_size(kProducedBytesMax) + " in one `produce`");
  }
  if (command.words == "step" && arguments.has("DURATION") &&
      context.duration(arguments.text("DURATION")) > kSimulatedCommandMax / 2) {
    refuse(fmt::format("{} minutes in one `step`", kSimulatedCommandMax.count() / 2));
  }
  if (command.only_looks(arguments)) return;
  if (const auto excess =
          excess_of(command, arguments, context.has_lab() ? context.snapshot() : Snapshot(),
                    std::ssize(context.clients().running_loads()), kSimulatedOnPage)) {
    throw BadUsage(*excess);
  }
}

}  // namespace brokerlab::lab
