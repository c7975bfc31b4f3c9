#include "lab/search/chaos/chaos.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/brokers/launcher.h"
#include "lab/actions/brokers/mode_options.h"
#include "lab/backends/process/process_backend.h"
#include "lab/cluster/selectors.h"
#include "lab/cluster/throwaway.h"
#include "lab/cluster/timing.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"
#include "lab/search/chaos/chaos_run.h"

namespace brokerlab::lab {
namespace {

constexpr int kChaosBrokersMax = 9;
constexpr std::uint32_t kDrawnSeedMax = 999'999;  // Short enough to type.

Type fault_kinds_type() {
  const auto check = [](const std::string& text) {
    for (const std::string_view kind : split(text, ',')) {
      choice_type(chaos_fault_names()).check(std::string(kind));
    }
  };
  return {"KIND,KIND", check, true};
}

// Empty if the lab is up.
std::string line_to_start(Context& context, const Arguments& arguments) {
  const bool exists = context.has_lab();
  if (exists && std::ranges::any_of(context.snapshot().brokers,
                                    [](const BrokerStatus& each) { return !!each.process; })) {
    for (const char* const option :
         {"--brokers", "--timing", "--set", "--mode", "--controllers", "--combined"}) {
      if (!arguments.has(option)) continue;
      throw BadUsage(fmt::format("The lab is up, so {} comes too late. First: ctl down", option));
    }
    return "";
  }
  std::vector<std::string> words = {"up"};
  for (const char* const option : {"--brokers", "--timing"}) {
    if (exists && !arguments.has(option)) continue;
    words.insert(words.end(), {option, arguments.text(option)});
  }
  for (const char* const option : {"--mode", "--controllers"}) {
    if (arguments.has(option)) words.insert(words.end(), {option, arguments.text(option)});
  }
  if (arguments.has("--combined")) words.emplace_back("--combined");
  Properties settings = parse_settings(arguments.all("--set"));
  if (!exists) {
    settings.insert({{"min.insync.replicas", "2"}, {"offsets.topic.num.partitions", "3"}});
  }
  for (const auto& [key, value] : settings) {
    words.insert(words.end(), {"--set", fmt::format("{}={}", key, value)});
  }
  return shown_command(words);
}

ChaosOptions chaos_options(Context& context, const Arguments& arguments) {
  const std::string& acks = arguments.text("--acks");
  ChaosOptions options{
      .up = line_to_start(context, arguments),
      .spared = arguments.all("--spare"),
      .unsafe = arguments.has("--unsafe"),
      .writer = fmt::format("--rate {} --acks {} --idempotence {}", arguments.integer("--rate"),
                            acks, acks == "all" ? "on" : "off"),
      .patience = arguments.text("--patience")};
  if (arguments.has("--faults")) options.faults = arguments.integer("--faults");
  if (arguments.has("--for") || !options.faults) options.span = arguments.text("--for");
  if (!arguments.has("--only")) return options;
  for (const std::string_view kind : split(arguments.text("--only"), ',')) {
    options.kinds.emplace_back(kind);
  }
  return options;
}

Output run_chaos(Context& outer, const Arguments& arguments) {
  if (outer.in_script) throw BadUsage("`chaos` cannot be used in a script.");
  Context context(outer.backend(), outer.console);
  context.seed = arguments.has("--seed") ? arguments.integer("--seed")
                                         : std::random_device()() % kDrawnSeedMax;
  std::optional<ThrowawayLab> throwaway;
  if (!outer.folder_chosen) throwaway.emplace(context, open_process_lab, arguments.has("--keep"));
  ChaosRun chaos(context, chaos_options(context, arguments));
  ChaosRecord record;
  try {
    record = chaos.run();
  } catch (const std::runtime_error&) {
    if (!context.throwaway) chaos.clear_up();
    throw;
  }
  Output output = show_chaos(record);
  output.text = "\n" + as_comment(output.text);
  if (record.passed()) return output;
  context.console.emit(output);
  throw Refused(
      fmt::format("The cluster has failed under chaos with seed {}.{}", record.seed,
                  context.throwaway ? " With --keep, its lab is kept for you to look at." : ""));
}

}  // namespace

Command chaos_command() {
  return {
      .words = "chaos",
      .summary = "Give a loaded cluster random faults, then audit it",
      .example = "chaos --seed 7 --for 2m",
      .traits = kTakesOver,
      .parameters =
          {{"--seed", integer_type(0, INT64_MAX), "Decides the faults (default: a random seed)"},
           {"--for", duration_type(), "How long to go on", {}, "30s"},
           {"--faults", integer_type(1, INT32_MAX), "Go on until there have been this many"},
           {"--only", fault_kinds_type(), "Only faults of these kinds"},
           {"--spare", broker_type(), "Never end its process, so that a leak would show"},
           {"--unsafe", flag_type(), "Add faults by which Kafka can lose committed records"},
           {"--acks", choice_type({"1", "all"}), "Idempotent writers need all", {}, "all"},
           {"--rate", integer_type(1, 10'000), "Records a second from each writer", {}, "100"},
           {"--brokers", integer_type(3, kChaosBrokersMax), "How many", {}, "3"},
           {"--timing", choice_type(timing_names()), "As for up", {}, "fast"},
           mode_parameter(),
           controllers_parameter(),
           combined_parameter(),
           set_parameter("A setting for every broker"),
           {"--patience", duration_type(), "For each recovery", {}, "60lag"},
           {"--keep", flag_type(), "Leave the lab running afterwards"}},
      .check = check_mode_options,
      .run = run_chaos,
      .details = "It runs in a throwaway lab, unless --lab is given. Its output is a script.\n" +
                 wrap("The kinds of fault are " + listed(chaos_fault_names(), "and") + ".")};
}

}  // namespace brokerlab::lab
