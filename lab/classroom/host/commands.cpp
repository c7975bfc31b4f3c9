#include "lab/classroom/host/commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/known_labs.h"
#include "lab/backends/process/lab.h"
#include "lab/backends/process/process_backend.h"
#include "lab/classroom/host/checkups.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/command/man_page.h"
#include "lab/command/parser.h"
#include "lab/command/table.h"
#include "lab/course/completion.h"

namespace brokerlab::lab {
namespace {

Output run_doctor(Context& context, const Arguments&) {
  constexpr std::size_t kIndent = 20;
  constexpr std::pair<const char*, Style> kLabels[] = {
      {"ok", Style::kGood}, {"warning", Style::kWarning}, {"problem", Style::kBad}};
  std::vector<std::string> lines;
  std::vector<Json> entries;
  std::int64_t problems = 0;
  for (const Checkup& each : check_host(context.folder)) {
    const auto [label, style] = kLabels[raw(each.outcome)];
    lines.push_back(
        wrap(fmt::format("{}{:<11}{}", context.console.styled(style, fmt::format("{:<9}", label)),
                         each.subject, each.finding),
             kIndent));
    // A command stays on one line, to be copied.
    const std::string remedy = std::string(kIndent, ' ') + each.remedy;
    if (!each.remedy.empty())
      lines.push_back(each.remedy.ends_with('.') ? wrap(remedy, kIndent) : remedy);
    entries.push_back(Json::object({{"subject", each.subject},
                                    {"outcome", label},
                                    {"finding", each.finding},
                                    {"remedy", each.remedy}}));
    problems += each.outcome == Checkup::Result::kProblem ? 1 : 0;
  }
  Output output{join(lines, "\n"), Json::array(entries)};
  if (problems == 0) return output;
  context.console.emit(output);
  throw Refused(fmt::format("{} to fix before the class.", counted(problems, "problem")));
}

std::string format_age(Duration age) {
  const auto minutes = age / std::chrono::minutes{1};
  return minutes < 120 ? fmt::format("{} min", minutes) : fmt::format("{} h", minutes / 60);
}

// How many of the lab's processes are only controllers.
std::int64_t count_controllers(const KnownLab& lab) {
  if (!lab.exists || lab.is_by_hand || lab.brokers.empty()) return 0;
  try {
    const LabSettings settings = read_lab_settings(lab.folder);
    return std::ranges::count_if(settings.controllers, [&](BrokerId id) {
      return !settings.is_broker(id) && find_background(lab.folder, actor_name(id));
    });
  } catch (const Refused&) {
    return 0;  // It has just been deleted, or another release has made it.
  }
}

Output run_labs(Context& context, const Arguments&) {
  std::vector<Row> rows{{"", "LAB", "STATE", "BROKERS", "UP FOR"}};
  std::vector<Json> entries;
  for (const KnownLab& lab : known_labs()) {
    const char* const state = !lab.exists ? "deleted" : lab.is_up() ? "up" : "down";
    const auto age = lab.age();
    const std::int64_t controllers = count_controllers(lab);
    const std::int64_t brokers = std::max<std::int64_t>(std::ssize(lab.brokers) - controllers, 0);
    const bool is_current = lab.folder == context.folder;
    rows.push_back({is_current ? "*" : "", printable(lab.folder),
                    lab.is_by_hand ? "up, by hand" : state,
                    std::to_string(brokers) +
                        (controllers > 0 ? ", and " + counted(controllers, "controller") : ""),
                    age ? format_age(*age) : "-"});
    entries.push_back(Json::object({{"lab", lab.folder},
                                    {"current", is_current},
                                    {"state", state},
                                    {"by_hand", lab.is_by_hand},
                                    {"brokers_running", brokers},
                                    {"controllers_running", controllers},
                                    {"up_ms", age ? Json(*age / Milliseconds{1}) : Json()}}));
  }
  return {entries.empty() ? "You have no labs. Start one with: ctl up" : format_table(rows),
          Json::array(entries)};
}

// The words come as the shell has split them. The last is the one to complete, and may be empty.
Output run_complete(Context& context, const Arguments& arguments) {
  std::vector<std::string> words = arguments.all("WORD");
  if (words.empty()) words.emplace_back();
  SortedWords before = sort_words({words.begin(), words.end() - 1}, common_options());
  if (before.option_without_value) return {};  // It is --lab, and the shell knows its folders.
  if (before.options.contains("--lab")) {
    context.turn_to(open_process_lab(absolute_path(before.options["--lab"].back())));
  }
  std::vector<std::string> line = before.arguments;
  line.push_back(words.back());
  Snapshot cluster;
  try {
    cluster = context.snapshot();
  } catch (const std::runtime_error&) {
    // With no lab, the names of commands can still be completed.
  }
  const std::vector<std::string> found = completions(join(line, " "), cluster, {});
  return {join(found, "\n"), found};
}

Output run_man_page(Context& /*context*/, const Arguments& arguments) {
  return {arguments.text("PROGRAM") == "ctl" ? ctl_man_page() : brokerd_man_page()};
}

}  // namespace

std::vector<Command> host_commands() {
  return {{.words = "doctor",
           .summary = "Find what could spoil a class, and say how to fix it",
           .example = "doctor",
           .use = Command::Use::kLooks,
           .traits = {.ignores_challenge = true},
           .run = run_doctor,
           .details = "It looks at ports, the shell's limits, free space, shared mappings and\n"
                      "forgotten brokers, and changes nothing. A problem makes it exit with 1."},
          {.words = "labs",
           .summary = "List your labs, running or not",
           .example = "labs",
           .use = Command::Use::kLooks,
           .traits = {.ignores_challenge = true},
           .run = run_labs,
           .details = "A star marks the one that other commands would use."},
          {.words = "complete-words",
           .summary = "Print what the last word could become",
           .example = "complete-words -- kill lea",
           .use = Command::Use::kInternal,
           .parameters = {{"WORD", {"WORD"}, "The words after ctl", Count::kAtLeastOne}},
           .run = run_complete},
          {.words = "man-page",
           .summary = "Print a program's man page",
           .example = "man-page ctl",
           .use = Command::Use::kInternal,
           .parameters = {{"PROGRAM", choice_type({"ctl", "brokerd"}), "Whose", Count::kOne}},
           .run = run_man_page}};
}

}  // namespace brokerlab::lab
