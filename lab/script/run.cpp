#include "lab/script/run.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/script/player.h"
#include "lab/script/throwaway.h"

namespace brokerlab::lab {
namespace {

Output run_script(Context& context, const Arguments& arguments) {
  const Script script = load_script(arguments.text("SCRIPT"));
  if (is_challenge(script)) {
    throw BadUsage(
        fmt::format("{0} is a challenge. To take it: ctl course start {0}", script.name));
  }
  check_script(script, !context.folder_chosen);
  context.seed = arguments.integer("--seed");
  if (arguments.has("--timing")) context.timing = arguments.text("--timing");
  std::optional<ThrowawayLab> throwaway;
  if (!context.folder_chosen) throwaway.emplace(context, arguments.has("--keep"));
  play_script(context, script);
  return {"", Json::object({{"script", script.name}, {"passed", true}, {"seed", context.seed}})};
}

}  // namespace

std::vector<Command> script_commands() {
  return {{.words = "run",
           .summary = "Play a script or a lesson",
           .example = "run failover --timing fast",
           .parameters = {{"SCRIPT", text_type("SCRIPT"), "A .lab file or a lesson", Count::kOne},
                          {"--timing", choice_type(timing_names()), "Overrides the script's `up`"},
                          {"--seed",
                           integer_type(0, INT64_MAX),
                           "For placement, partitioning and `pick`",
                           {},
                           "1"},
                          {"--keep", flag_type(), "Leave the lab running afterwards"}},
           .run = run_script,
           .details = "It plays in a throwaway lab, unless --lab is given.\n" +
                      wrap("Lessons: " + join(lesson_names(), ", "))}};
}

}  // namespace brokerlab::lab
