#include "lab/search/seeded/simulated_run.h"

#include "lab/cluster/files.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::sim {
namespace {

lab::Context& backed_by(Simulation& simulation, std::uint64_t seed, lab::Context& context) {
  context.backend = &simulation;
  context.seed = seed;
  return context;
}

}  // namespace

SimulatedRun::SimulatedRun(lab::Context& outer, std::uint64_t seed)
    : view_(outer.console),
      context_(outer.folder + "/rehearsal", outer.console),
      simulation_(seed, context_.folder),
      player_(backed_by(simulation_, seed, context_), view_) {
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
        simulation_.checker.verdict().violation.value_or(Violation{"no-crash", error.what()});
  }
  return false;
}

void SimulatedRun::demand(const std::string& line) {
  if (attempt(line) || violation_) return;
  played_.back() = line;
  violation_ = {"recovery", lab::without_history(refusal_)};
}

void SimulatedRun::save_recording(const std::string& path) {
  const lab::Invocation record = lab::parse_command({"record", "--", path});
  static_cast<void>(record.command->run(player_.context(), record.arguments));
}

}  // namespace brokerlab::sim
