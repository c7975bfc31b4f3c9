#include "lab/script/modes.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/brokers/config_option.h"
#include "lab/command/shown_command.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

const char* mode_in_words(ClusterMode mode) {
  return mode == ClusterMode::kKraft ? "KRaft mode" : "ZooKeeper mode";
}

Heading heading_if_sound(const Script& script) {
  try {
    return heading_of(script).value_or(Heading());
  } catch (const BadUsage&) {
    return {};  // The check of the whole script reports the mistake, with its line.
  }
}

ClusterMode mode_of_up(const Script& script, const Arguments& up) {
  const bool implies_kraft =
      up.has("--controllers") || up.has("--combined") || names_kraft_config(script.folder(), up);
  return chosen_mode(up).value_or(implies_kraft ? ClusterMode::kKraft : ClusterMode::kZooKeeper);
}

ClusterMode mode_of_first_up(const Script& script, const Variables& pinned) {
  ScriptChecker checker(pinned);
  for (const SourceLine& line : script.lines) {
    try {
      const bool is_skipped =
          parse_step(line.text, checker.variables()).kind == Step::Kind::kSkipped;
      const Step step = checker.check(line.text);
      if (!is_skipped && step.runs("up")) return mode_of_up(script, step.invocation.arguments);
    } catch (const BadUsage&) {
      // The check of the whole script reports the mistake.
    }
  }
  return ClusterMode::kZooKeeper;
}

[[noreturn]] void refuse_mode(const Script& script, const Heading& heading, ClusterMode mode) {
  std::string text = fmt::format("{} has no meaning in {}.", script.name, mode_in_words(mode));
  if (!heading.because.empty()) text += " " + printable(heading.because);
  text = wrap(text);
  if (!heading.instead.empty()) {
    text += fmt::format("\nIn {}, take this instead: ctl course start {} --mode {}",
                        mode_in_words(mode), printable(shown_command({heading.instead})),
                        mode_name(mode));
  }
  throw BadUsage(
      fmt::format("{}\nTo play it, give --mode {}.", text, mode_name(heading.modes.front())));
}

}  // namespace

std::vector<ClusterMode> modes_of(const Heading& heading) {
  if (!heading.modes.empty()) return heading.modes;
  return {ClusterMode::kZooKeeper, ClusterMode::kKraft};
}

std::optional<ClusterMode> mode_of_lab(const Context& context) {
  try {
    if (context.has_lab()) return context.settings().mode;
  } catch (const std::runtime_error&) {
    // The first command that needs the settings reports this, and `down --purge` does not need
    // them.
  }
  return std::nullopt;
}

ClusterMode starting_mode(const Script& script, const Variables& pinned, ModeSources sources) {
  const auto [chosen, of_lab] = sources;
  if (chosen && of_lab && chosen != of_lab) {
    throw BadUsage(
        fmt::format("That lab is in {}, and a lab keeps its mode. Leave out --lab, or first delete "
                    "the lab with "
                    "`ctl down --purge`.",
                    mode_in_words(*of_lab)));
  }
  const std::optional<ClusterMode> given = chosen ? chosen : of_lab;
  const Heading heading = heading_if_sound(script);
  if (heading.modes.empty()) return given ? *given : mode_of_first_up(script, pinned);
  const ClusterMode mode = given.value_or(heading.modes.front());
  if (std::ranges::count(heading.modes, mode) == 0) refuse_mode(script, heading, mode);
  return mode;
}

Parameter mode_option(std::string summary) {
  return {"--mode", choice_type(mode_names()), std::move(summary)};
}

std::optional<ClusterMode> chosen_mode(const Arguments& arguments) {
  return arguments.has("--mode") ? parse_mode(arguments.text("--mode")) : std::nullopt;
}

}  // namespace brokerlab::lab
