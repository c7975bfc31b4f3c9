#include "lab/app/app_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "lab/app/apps.h"
#include "lab/command/types.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kAppNameBytesMax = 64;
constexpr int kExitStatusMax = 255;

void check_app_name(const std::string& name) {
  constexpr const char* kCharacters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  if (name.empty() || name.size() > kAppNameBytesMax ||
      name.find_first_not_of(kCharacters) != std::string::npos) {
    throw BadUsage(fmt::format(
        "{} cannot be the name of an app. A name has up to {} letters, digits, dots, dashes and "
        "underscores, as in: app start checkout -- python3 checkout.py",
        in_quotes(name), kAppNameBytesMax));
  }
}

// Every way to run a command ends here, and only `run --allow-programs` gives a context its apps.
Apps& apps_of(const Context& context) {
  if (context.apps != nullptr) return *context.apps;
  throw BadUsage("`app` works only as a line of a script: ctl run --allow-programs FILE");
}

Output start_app(Context& context, const Arguments& arguments) {
  Apps& apps = apps_of(context);
  const std::vector<std::string>& words = arguments.all("PROGRAM");
  const std::set<std::string> operators = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>&1"};
  const auto found = std::ranges::find_first_of(words, operators);
  if (found != words.end()) {
    context.console.note(fmt::format(
        "No shell reads this line, so the program gets {} as an argument. For a shell, write: "
        "-- sh -c 'COMMANDS'",
        in_quotes(*found)));
  }
  return apps.start(arguments.text("NAME"), words);
}

Output stop_app(Context& context, const Arguments& arguments) {
  Apps& apps = apps_of(context);
  return apps.stop(arguments.text("NAME"), context.duration(arguments.text("--timeout")));
}

Output wait_for_app(Context& context, const Arguments& arguments) {
  Apps& apps = apps_of(context);
  const std::string& name = arguments.text("NAME");
  const Duration timeout = context.duration(arguments.text("--timeout"));
  if (arguments.has("--prints")) return apps.await_text(name, arguments.text("--prints"), timeout);
  return apps.await_end(name, static_cast<int>(arguments.integer("--status")), timeout);
}

void check_app_wait(const Arguments& arguments) {
  if (arguments.has("--prints") && arguments.has("--status")) {
    throw BadUsage("One `app wait` waits for a text or for the end. Write two lines.");
  }
}

Command signal_command(const std::string& action, std::string summary,
                       Output (Apps::*act)(const std::string&)) {
  return {.words = "app " + action,
          .summary = std::move(summary),
          .example = fmt::format("app {} checkout", action),
          .run = [act](Context& context, const Arguments& arguments) {
            return (apps_of(context).*act)(arguments.text("NAME"));
          }};
}

}  // namespace

std::vector<Command> app_commands() {
  std::vector<Command> commands = {
      {.words = "app start",
       .summary = "In a script: start a program of your own",
       .example = "app start checkout -- python3 checkout.py {bootstrap}",
       .parameters = {{"PROGRAM", text_type("PROGRAM"), "After --, with its arguments",
                       Count::kAtLeastOne}},
       .run = start_app,
       .details = "The script must be played with: ctl run --allow-programs FILE\n"
                  "The brokers' addresses are in $BROKERLAB_BOOTSTRAP, and replace {bootstrap}.\n"
                  "The program, and all that it starts, ends with the script."},
      {.words = "app stop",
       .summary = "Send it SIGTERM, and check that it ends cleanly",
       .example = "app stop checkout",
       .parameters =
           {{"--timeout", duration_type(), "Then it is killed, and the line fails", {}, "30s"}},
       .run = stop_app},
      signal_command("kill", "Send it SIGKILL", &Apps::kill),
      signal_command("pause", "Send it SIGSTOP", &Apps::pause),
      signal_command("resume", "Send it SIGCONT", &Apps::resume),
      {.words = "app wait",
       .summary = "Wait until it ends, or until it prints a text",
       .example = "app wait checkout --prints ready",
       .parameters =
           {{"--status", integer_type(0, kExitStatusMax), "The exit status that passes", {}, "0"},
            {"--prints", text_type("TEXT"), "Wait until its output has this text"},
            {"--timeout", duration_type(), "Then the line fails", {}, "60s"}},
       .check = check_app_wait,
       .run = wait_for_app}};
  for (Command& command : commands) {
    command.traits.runs_programs = true;
    command.needs = {Feature::kOutsideClients};
    command.on_kafka.remark = "This step is about your own application.";
    command.parameters.insert(command.parameters.begin(),
                              {"NAME", {"NAME", check_app_name}, "The app's name", Count::kOne});
  }
  return commands;
}

void check_apps(const Script& script, const Variables& pinned, bool allows_programs) {
  ScriptChecker checker(pinned);
  std::vector<std::string> started;
  bool all_are_known = true;
  for (const SourceLine& line : script.lines) {
    at_line(script.name, line.number, [&] {
      const Step step = checker.check(line.text);
      if (!step.runs_a_command() || !step.invocation.command->traits.runs_programs) return;
      if (!allows_programs) {
        throw BadUsage(
            "This script runs programs, with your rights. Read it, and if you trust it, give "
            "`ctl run` the option --allow-programs.");
      }
      const std::string& name = step.invocation.arguments.text("NAME");
      const bool is_known = name.find(kValueToCome) == std::string::npos;
      if (step.runs("app start")) {
        started.push_back(name);
        all_are_known = all_are_known && is_known;
      } else if (is_known && all_are_known && std::ranges::count(started, name) == 0) {
        throw BadUsage(fmt::format("No earlier line starts an app called {}.{}", in_quotes(name),
                                   did_you_mean(name, started)));
      }
    });
  }
}

}  // namespace brokerlab::lab
