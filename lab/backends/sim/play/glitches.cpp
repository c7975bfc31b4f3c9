#include "lab/backends/sim/play/glitches.h"

#include <fmt/core.h>

#include "brokerd/events/ctl.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/actions/brokers/targets.h"
#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::sim {
namespace {

constexpr int kRareDelayFactor = 15;

// It returns a sentence that says what it has done.
using GlitchAction = std::string (*)(Simulation&, const lab::Arguments&);

BrokerId victim(Simulation& simulation, const lab::Arguments& arguments) {
  return lab::select_broker(simulation.snapshot(), arguments.text("BROKER")).id;
}

std::string set_delays(Simulation& simulation, const lab::Arguments& arguments) {
  const Duration usual = std::max(
      lab::parse_duration(arguments.text("DELAY"), simulation.clock().units()), Duration{1});
  simulation.world.latency = {usual, usual * kRareDelayFactor};
  return fmt::format("Messages, calls to the registry and syncs now take up to {}.",
                     lab::format_duration(usual));
}

std::string plan_crash(Simulation& simulation, const lab::Arguments& arguments) {
  const BrokerId id = victim(simulation, arguments);
  simulation.nodes().crash_after(id, arguments.integer("STEPS"));
  simulation.world.crash_causes[id] = after(simulation.world.journal.latest());
  return fmt::format("Broker {} will crash after {}.", id,
                     counted(arguments.integer("STEPS"), "step"));
}

std::string reset_connections(Simulation& simulation, const lab::Arguments& arguments) {
  const BrokerId id = victim(simulation, arguments);
  simulation.world.network.break_connections(id);
  return fmt::format("The connections of broker {} were reset.", id);
}

std::string tear_writes(Simulation& simulation, const lab::Arguments&) {
  simulation.nodes().tears_writes = true;
  return "From now on a power cut may leave a part of what was not flushed.";
}

std::string depose_controller(Simulation& simulation, const lab::Arguments&) {
  lab::require_registry(simulation.lifecycle().settings());
  simulation.world.registry.apply({.ops = {delete_node(znode::kController)},
                                   .cause = after(simulation.world.journal.latest())});
  return "The node /controller was deleted.";
}

lab::Command glitch_command(const std::string& name, std::string summary,
                            const std::string& example, std::vector<lab::Parameter> parameters,
                            GlitchAction glitch) {
  const auto run = [glitch](lab::Context& context, const lab::Arguments& arguments) {
    // No other back end has the feature that this command needs.
    auto& simulation = dynamic_cast<Simulation&>(*context.backend());
    const std::string text = glitch(simulation, arguments);
    Event event{.what = event::Glitch{}, .text = text};
    if (arguments.has("BROKER")) event.broker = victim(simulation, arguments);
    context.record(std::move(event));
    return lab::Output{text, lab::Json::object({{"glitch", text}})};
  };
  return {.words = "glitch " + name,
          .summary = std::move(summary),
          .example = "glitch " + name + example,
          .needs = {lab::Feature::kGlitches},
          .parameters = std::move(parameters),
          .run = run};
}

}  // namespace

std::vector<lab::Command> glitch_commands() {
  const lab::Parameter broker = lab::brokers_parameter(lab::Count::kOne);
  return {
      glitch_command("delays", "Make everything late by random amounts", " 5ms",
                     {{"DELAY", lab::duration_type(),
                       "The usual limit; a few are up to 15 times that", lab::Count::kOne}},
                     set_delays),
      glitch_command("crash", "Crash a broker between two steps", " 2 17",
                     {broker,
                      {"STEPS", lab::integer_type(0, INT32_MAX),
                       "Tasks, sends and writes, from now or from its start", lab::Count::kOne}},
                     plan_crash),
      glitch_command("reset", "Reset a broker's connections", " controller", {broker},
                     reset_connections),
      glitch_command("tear", "Let power cuts tear writes", "", {}, tear_writes),
      glitch_command("depose", "Delete /controller, to force an election", "", {},
                     depose_controller)};
}

}  // namespace brokerlab::sim
