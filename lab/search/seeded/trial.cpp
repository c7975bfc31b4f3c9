#include "lab/search/seeded/trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/throttles.h"
#include "lab/command/table.h"
#include "lab/search/seeded/faults.h"

namespace brokerlab::sim {
namespace {

constexpr std::size_t kFaultsPerTrialMax = 24;
constexpr int kStartTriesMax = 3;

// Each of these settings is left at its default in half of the trials.
struct RandomSetting {
  const char* key;
  std::vector<const char*> values;
};

std::string draw_quorum(Dice& dice) {
  if (dice.one_in(3)) return dice.one_of({" --combined", " --combined --controllers 3"});
  return fmt::format(" --controllers {}", dice.one_of({1, 2, 3, 3, 3, 3, 5, 5}));
}

std::string draw_up(Dice& dice, std::size_t brokers, const std::string& timing, ClusterMode mode) {
  const std::int64_t session_ms =
      lab::LabSettings{.timing = timing, .mode = mode}.units().session / Milliseconds{1};
  const std::string session = std::to_string(session_ms);
  const std::string half_session = std::to_string(session_ms / 2);
  const std::string seconds = std::to_string(1 + session_ms / 500);
  std::vector<RandomSetting> random_settings = {
      {"min.insync.replicas", {"2"}},
      {"log.segment.bytes", {"300", "2000"}},
      {"log.index.interval.bytes", {"100"}},
      {"log.retention.bytes", {"1000", "-1"}},
      {"log.flush.interval.messages", {"1", "5"}},
      {"replica.fetch.max.bytes", {"200"}},
      {"lab.fetch.sessions.always", {"true"}},
      {"replica.lag.time.max.ms", {half_session.c_str(), session.c_str()}},
      {"leader.imbalance.check.interval.seconds", {seconds.c_str()}},
      {"offsets.topic.segment.bytes", {"500"}},
      {"log.cleaner.min.cleanable.ratio", {"0.1"}}};
  std::string line = fmt::format("up --brokers {} --timing {} --set offsets.topic.num.partitions=1",
                                 brokers, timing);
  std::vector<const char*> rare_settings = {"unclean.leader.election.enable=true",
                                            "controlled.shutdown.enable=false",
                                            "lab.reachability.check=true"};
  if (mode == ClusterMode::kKraft) {
    line += " --mode kraft" + draw_quorum(dice);
    // Kafka 4.4 allows small segments only as a setting of a topic.
    std::erase_if(random_settings, [](const RandomSetting& each) {
      return std::string_view(each.key).ends_with("segment.bytes");
    });
    random_settings.push_back(
        {"metadata.log.max.record.bytes.between.snapshots", {"300", "1500", "5000"}});
    random_settings.push_back({"metadata.max.retention.bytes", {"1", "8000"}});
    rare_settings.pop_back();
  }
  for (const RandomSetting& setting : random_settings) {
    if (dice.one_in(2))
      line += fmt::format(" --set {}={}", setting.key, dice.one_of(setting.values));
  }
  for (const char* rare : rare_settings) {
    if (dice.one_in(12)) line += fmt::format(" --set {}", rare);
  }
  return line;
}

std::string draw_assignment(Dice& dice, std::size_t brokers) {
  const std::size_t factor = std::min<std::size_t>(dice.one_of({2, 3, 3, 3, 4}), brokers);
  std::vector<std::string> partitions(dice.one_of({1, 1, 2}));
  for (std::string& replicas : partitions) {
    const std::size_t first = dice.below(brokers);
    for (std::size_t i = 0; i < factor; ++i)
      replicas += fmt::format("{}{}", i == 0 ? "" : ":", 1 + (first + i) % brokers);
  }
  return lab::join(partitions, ",");
}

std::string draw_load(Dice& dice, bool is_fast) {
  const char* group = dice.one_in(2) ? " --group g" : "";
  const char* safety =
      dice.one_of({"--idempotence on", "--idempotence on", "--acks all", "--acks 1"});
  const int rate = is_fast ? dice.one_of({3, 10}) : 1;
  return fmt::format("load start t --rate {} {}{}", rate, safety, group);
}

Lines draw_opening(Dice& dice, std::optional<std::string> timing, ClusterMode mode) {
  const auto brokers = dice.one_of<std::size_t>({3, 3, 3, 4, 5});
  const auto drawn = dice.one_of<std::string>({"fast", "fast", "class", "class", "kafka"});
  const bool is_fast = timing.value_or(drawn) == "fast";
  Lines lines = {
      draw_up(dice, brokers, timing.value_or(drawn), mode),
      "topic create t --assignment " + draw_assignment(dice, brokers), draw_load(dice, is_fast),
      fmt::format("glitch delays {}session", dice.one_of({"0.0002", "0.002", "0.002", "0.015"})),
      "glitch tear"};
  if (mode == ClusterMode::kKraft && dice.one_in(2))
    lines[1] += fmt::format(" --config internal.segment.bytes={}", dice.one_of({300, 2000}));
  return lines;
}

// A trial draws only some kinds of fault, so that each is tested in depth. The kinds that may
// rightly lose records are kept rare, because the checks are relaxed after them.
WeightedFaults draw_kinds(Dice& dice, ClusterMode mode) {
  using enum FaultFamily;
  WeightedFaults weighted;
  for (const lab::RandomFault& fault : lab::random_faults(mode)) {
    if (fault.weights.search == 0) continue;
    const bool may_lose = fault.family == kPowerCut || fault.family == kWipe ||
                          fault.family == kSwap || fault.family == kUnclean;
    if (fault.family == kRepair || dice.one_in(may_lose ? 6 : 2))
      weighted.insert(weighted.end(), fault.weights.search, fault.pattern);
  }
  return weighted;
}

// After a short wait, the next fault comes while the cluster is still reacting to the previous one.
std::string draw_wait(Dice& dice) {
  const std::size_t thousandths = 1 + dice.below(dice.one_of({20, 300, 1500, 3000}));
  return fmt::format("wait {}.{:03}session", thousandths / 1000, thousandths % 1000);
}

// A node refuses a folder that was swapped, with these words, and is then given an empty one.
void start_nodes(SimulatedRun& run, const std::string& nodes, std::string_view refusal) {
  Simulation& simulation = run.simulation();
  for (int tries = 0; tries < kStartTriesMax && !run.attempt("start " + nodes); ++tries) {
    run.attempt("wait 0.5session");
    for (const BrokerId id : simulation.cluster.ids()) {
      const std::string failure = simulation.nodes().fatal_message(id).value_or("");
      if (failure.find(refusal) != std::string::npos) run.attempt(fmt::format("wipe {}", id));
    }
  }
}

// In Kafka three things need an operator: a throttle below the rate of writes, a move that was
// cancelled when only its new replicas were in sync, and a move of what that leaves. KRaft adds two
// more. A move can leave brokers in the ELR that are no longer replicas. And a move that replaces
// another can both add and remove one broker. In both cases Kafka waits for ever.
void do_operators_part(SimulatedRun& run) {
  const lab::Snapshot cluster = run.simulation().snapshot();
  if (!cluster.topics.contains("t")) return;
  if (lab::has_throttle(cluster.topic("t"))) {
    run.attempt(
        "config topic t --delete leader.replication.throttled.replicas --delete "
        "follower.replication.throttled.replicas");
  }
  for (const lab::PartitionStatus& partition : cluster.topic("t").partitions) {
    if (!partition.state) continue;
    const Assignment& move = partition.assignment;
    const bool is_endless =
        std::ranges::any_of(move.adding, [&](BrokerId id) { return contains(move.removing, id); });
    const std::string cancel =
        "reassign " + to_string(partition.partition) + " --cancel --timeout 20session";
    if (is_endless) run.attempt(cancel);
    const auto has_left = [&](BrokerId id) { return !contains(partition.assignment.replicas, id); };
    const bool waits_for_nobody =
        partition.assignment.is_moving() || std::ranges::any_of(partition.state->elr, has_left);
    if (is_stranded(*partition.state, partition.assignment.replicas) ||
        (waits_for_nobody && partition.leader() == kNoBroker)) {
      run.attempt("elect unclean " + to_string(partition.partition) + " --timeout 20session");
      if (is_endless) run.attempt(cancel);  // With no leader, the first try was refused.
    }
  }
}

void repair_and_demand_service(SimulatedRun& run) {
  bring_nodes_back(run);
  if (run.simulation().checker.has_lost_metadata()) return;
  run.demand("expect live == all within 2session");
  do_operators_part(run);
  run.demand("expect healthy == yes within 20session");
  run.require_something_checked();
  if (run.violation()) return;
  const lab::Snapshot cluster = run.simulation().snapshot();
  if (!cluster.topics.contains("t")) return;
  run.demand(fmt::format("produce t --count {} --timeout 20session",
                         cluster.topic("t").partitions.size()));
  run.demand("load stop");
  run.demand(cluster.topics.contains(kOffsetsTopic) ? "consume t --group g --timeout 20session"
                                                    : "consume t --timeout 20session");
}

}  // namespace

// A node may be about to exit when the faults are lifted, so `start` comes after a pause. A KRaft
// broker that is stopping exits only once the controllers are back.
void bring_nodes_back(SimulatedRun& run) {
  const Cluster& cluster = run.simulation().cluster;
  if (cluster.mode() == ClusterMode::kZooKeeper) {
    for (const char* line : {"heal", "resume all", "settle"}) run.attempt(line);
    return start_nodes(run, "all", "InconsistentBrokerId");
  }
  for (const char* line : {"heal", "resume controllers all"}) run.attempt(line);
  for (const char* nodes : {"controllers", "controllers all", "controllers all"}) {
    start_nodes(run, nodes, "belongs to node");
    run.attempt("settle");
  }
}

Trial play_random_story(SimulatedRun& run, std::uint64_t seed,
                        const std::optional<std::string>& timing, ClusterMode mode) {
  Dice dice(Dice(seed).next());  // These dice are separate from those of the world.
  Trial trial{seed, draw_opening(dice, timing, mode)};
  for (const std::string& line : trial.story) run.demand(line);
  const WeightedFaults kinds = draw_kinds(dice, mode);
  for (std::size_t left = 4 + dice.below(kFaultsPerTrialMax - 3); left > 0 && !run.violation();
       --left) {
    if (!dice.one_in(4)) run.attempt(trial.story.emplace_back(draw_wait(dice)));
    if (!run.simulation().snapshot().topics.contains("t"))
      break;  // Wiped controllers have lost it.
    run.attempt(trial.story.emplace_back(draw_fault(run.simulation(), dice, kinds)));
  }
  repair_and_demand_service(run);
  return trial;
}

void replay(SimulatedRun& run, const Lines& story) {
  for (const std::string& line : story) run.attempt(line);
  repair_and_demand_service(run);
}

}  // namespace brokerlab::sim
