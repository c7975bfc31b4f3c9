#include "lab/search/seeded/simulated_run.h"

#include "lab/cluster/files.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

const lab::Context& with_seed(lab::Context& context, std::uint64_t seed) {
  context.seed = seed;
  return context;
}

}  // namespace

SimulatedRun::SimulatedRun(lab::Context& outer, std::uint64_t seed)
    : view_(outer.console),
      simulation_(std::make_shared<Simulation>(seed, outer.folder + "/run")),
      context_(simulation_, outer.console),
      player_(with_seed(context_, seed), view_) {
  lab::remove_tree(context_.folder);
  lab::make_folder(context_.folder);
}

bool SimulatedRun::attempt(const std::string& line) {
  if (violation_) return false;
  played_.push_back(line);
  try {
    player_.play(lab::parse_step(line, {}), 0);
    return true;
  } catch (const lab::Refused& refusal) {
    refusal_ = refusal.what();
    played_.back() = "fails " + line;
  } catch (const lab::Interrupted&) {
    throw;
  } catch (const lab::BadUsage&) {
    throw;
  } catch (const std::exception& error) {
    violation_ =
        simulation_->checker.results().violation.value_or(Violation{"no-crash", error.what()});
  }
  return false;
}

void SimulatedRun::demand(const std::string& line) {
  if (attempt(line) || violation_) return;
  played_.back() = line;
  violation_ = {"recovery", lab::without_history(refusal_)};
}

void SimulatedRun::require_something_checked() {
  if (violation_) return;
  simulation_->checker.require_something_checked();
  violation_ = simulation_->checker.results().violation;
}

void SimulatedRun::save_recording(const std::string& path) {
  const lab::Invocation record = lab::parse_command({"record", "--", path});
  static_cast<void>(record.command->run(player_.context(), record.arguments));
}

}  // namespace brokerlab::sim
