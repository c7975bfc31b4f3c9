#include "lab/search/seeded/loss_search.h"

#include <algorithm>

#include "lab/search/seeded/shrink.h"

namespace brokerlab::sim {
namespace {

constexpr std::size_t kStepsPerStoryMax = 10;
constexpr int kWorldsWhileShrinking = 6;
constexpr int kWorldsAtTheEnd = 36;
constexpr int kStoriesCompared = 6;
constexpr const char* kLossLine = "expect lost:t above 0 within 5session";

}  // namespace

LossSearch::LossSearch(lab::Context& context, LossGoal goal)
    : context_(context), goal_(std::move(goal)) {
  for (const lab::RandomFault& fault : lab::random_faults(goal_.mode)) {
    // The result of `--now` depends on a race.
    if (fault.pattern.ends_with("--now") || fault.pattern == "outage") continue;
    if (fault.family == FaultFamily::kRepair ||
        std::ranges::count(goal_.families, fault.family) > 0) {
      kinds_.insert(kinds_.end(), fault.weights.search, fault.pattern);
    }
  }
}

bool LossSearch::play(SimulatedRun& run, std::uint64_t seed) {
  Dice dice(Dice(seed).next());
  last_.clear();
  const auto step = [&](const std::string& line) {
    if (run.attempt(line)) last_.push_back(line);
  };
  for (const std::string& line : goal_.opening) {
    if (!run.attempt(line))
      throw lab::BadUsage("No cluster can start with these settings. " + run.refusal());
    last_.push_back(line);
  }
  for (std::size_t left = 2 + dice.below(kStepsPerStoryMax - 1); left > 0; --left) {
    if (dice.one_in(2)) step(goal_.write);
    if (!run.simulation().snapshot().topics.contains("t"))
      break;  // Wiped controllers have lost it.
    step(draw_fault(run.simulation(), dice, kinds_));
    if (!dice.one_in(4)) step("settle");
  }
  const std::string nodes = goal_.mode == ClusterMode::kKraft ? "controllers all" : "all";
  for (const std::string& line : Lines{"heal", "resume " + nodes, "start " + nodes, "settle"})
    step(line);
  return run.attempt("expect lost:t above 0");
}

// Worlds differ in their seed, their timing, their latency, and how slowly the lines follow.
bool LossSearch::loses_in(const Lines& story, int world) {
  SimulatedRun run(context_, 1000 + world);
  for (const std::string& line : story) {
    const bool leaves_timing_open = line.starts_with("up") && line.find(" --timing ") == line.npos;
    if (!run.attempt(leaves_timing_open && world % 2 == 0 ? line + " --timing fast" : line))
      return false;
    if (line.starts_with("up") && world % 3 == 1) run.attempt("glitch delays 1ms");
    if (world % 3 == 2) run.attempt(world % 9 == 2 ? "wait 0.3session" : "wait 0.05session");
  }
  if (!run.attempt(kLossLine)) return false;
  const std::set<LossCause>& causes = run.simulation().checker.results().losses;
  if (world == 0)
    last_cause_ = causes.empty() ? "a write that was acknowledged before it was committed"
                                 : to_string(*causes.begin());
  return true;
}

bool LossSearch::holds_up(const Lines& story, int worlds) {
  for (int world = 0; world < worlds; ++world) {
    if (!loses_in(story, world)) return false;
  }
  return true;
}

void LossSearch::consider_last() {
  // The student's settings stay even if they are not needed, because the story is about them.
  const auto still_loses = [&](const Lines& story) {
    return story.size() > 2 &&
           std::equal(story.begin(), story.begin() + 2, goal_.opening.begin()) &&
           holds_up(story, kWorldsWhileShrinking);
  };
  if (!still_loses(last_)) return;
  Lines story = shrink(last_, still_loses);
  if (!holds_up(story, kWorldsAtTheEnd)) return;
  ++kept_;
  story.insert(story.end(), {kLossLine, "audit t"});
  if (!shortest_.empty() && shortest_.size() <= story.size()) return;
  shortest_ = std::move(story);
  cause_ = last_cause_;
}

bool LossSearch::has_enough() const { return kept_ >= kStoriesCompared; }

}  // namespace brokerlab::sim
