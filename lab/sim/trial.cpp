#include "lab/sim/trial.h"

#include <fmt/core.h>

#include <list>

#include "brokerd/wire/produce.h"
#include "lab/sim/checker.h"
#include "lab/sim/faults.h"

namespace brokerlab::sim {
namespace {

constexpr std::size_t kReplicationFactor = 3;
constexpr std::chrono::seconds kRecoveryMax{20};

// The acks=1 writes are promised nothing. They are there to make logs diverge.
struct Traffic {
  Traffic(Cluster& cluster, const TopicPartition& id)
      : partition(id),
        careful(cluster, id, "all", wire::kAcksAll),
        hasty(cluster, id, "one", 1),
        consumer(cluster, id) {}

  TopicPartition partition;
  ModelProducer careful;
  ModelProducer hasty;
  ModelConsumer consumer;
};

template <class Value>
Value one_of(Dice& dice, std::initializer_list<Value> values) {
  return std::data(values)[dice.below(values.size())];
}

Properties draw_settings(Dice& dice, Properties settings) {
  settings.emplace("min.insync.replicas", one_of(dice, {"1", "2"}));
  settings.emplace("log.segment.bytes", one_of(dice, {"300", "2000", "1000000"}));
  settings.emplace("log.index.interval.bytes", one_of(dice, {"100", "4096"}));
  settings.emplace("replica.fetch.max.bytes", one_of(dice, {"200", "1048576"}));
  settings.emplace("replica.lag.time.max.ms", one_of(dice, {"300", "1000"}));
  settings.emplace("leader.imbalance.check.interval.seconds", one_of(dice, {"1", "300"}));
  settings.emplace("log.cleanup.policy", one_of(dice, {"delete", "delete", "compact"}));
  settings.emplace("log.retention.bytes", one_of(dice, {"-1", "2000"}));
  settings.emplace("log.cleaner.min.cleanable.ratio", "0.1");
  settings.emplace("log.cleaner.backoff.ms", "500");
  return settings;
}

class Trial {
 public:
  Trial(World& world, const Properties& settings)
      : world_(world),
        cluster_(world, one_of(world.dice, {3, 3, 4, 5}), settings),
        checker_(cluster_) {}

  void run(int acts) {
    begin_traffic();
    for (int act = 0; act < acts; ++act) {
      // Short gaps land a fault in the middle of the answer to the last.
      const Milliseconds gap_max{one_of(world_.dice, {5, 100, 1500})};
      world_.scheduler.run_for(world_.dice.up_to(gap_max));
      check();
      act_at_random(cluster_, partitions_);
    }
    for (Traffic& traffic : traffic_) {
      traffic.careful.finish();
      traffic.hasty.finish();
    }
    await_recovery();
  }

  [[nodiscard]] std::int64_t acknowledged() const {
    std::int64_t count = 0;
    for (const Traffic& traffic : traffic_) count += std::ssize(traffic.careful.acknowledged());
    return count;
  }

 private:
  void begin_traffic() {
    const BrokerList& ids = cluster_.ids();
    std::vector<BrokerList> assignment(1 + world_.dice.below(2));
    for (BrokerList& replicas : assignment) {
      for (std::size_t at = world_.dice.below(ids.size()); replicas.size() < kReplicationFactor;
           ++at) {
        replicas.push_back(ids[at % ids.size()]);
      }
      partitions_.push_back({"trial", static_cast<std::int32_t>(partitions_.size())});
    }
    if (!cluster_.create_topic("trial", assignment)) throw Violation("The topic was not created.");
    for (const TopicPartition& partition : partitions_) traffic_.emplace_back(cluster_, partition);
  }

  void check() {
    checker_.check_journal();
    for (const Traffic& traffic : traffic_) {
      checker_.check_records(traffic.partition, traffic.careful, traffic.consumer);
    }
  }

  // Again and again, for a broker may be on its way out, or meet its last session at its start.
  void await_recovery() {
    const Instant deadline = world_.scheduler.now() + kRecoveryMax;
    while (true) {
      repair_all(cluster_);
      world_.scheduler.run_for(Milliseconds{700});
      check();
      const std::optional<std::string> amiss = what_is_amiss();
      if (!amiss) return;
      if (world_.scheduler.now() > deadline) throw Violation("Long after the repair, " + *amiss);
    }
  }

  [[nodiscard]] std::optional<std::string> what_is_amiss() {
    for (const Traffic& traffic : traffic_) {
      const std::string name = to_string(traffic.partition);
      const LeaderAndIsr state = *cluster_.state(traffic.partition);
      const Assignment assignment = cluster_.assignment(traffic.partition);
      if (!cluster_.is_running(state.leader)) return name + " has no leader.";
      if (state.isr.size() < assignment.replicas.size()) return name + " has not filled its ISR.";
      if (assignment.is_moving()) return name + " has not finished its move.";
      if (!traffic.careful.has_finished()) return name + " takes no writes.";
      if (!traffic.hasty.has_finished()) return name + " takes no acks=1 writes.";
      const Values& read = traffic.consumer.read();
      for (const BrokerId replica : assignment.replicas) {
        const Values held = log_on(cluster_.drive(replica), traffic.partition).values;
        if (held.empty() ? read.empty() : !read.empty() && *held.rbegin() == *read.rbegin())
          continue;
        return fmt::format("broker {}'s log of {} does not end where the reading does.", replica,
                           name);
      }
    }
    if (!world_.registry.tree().children(znode::kDeleteTopics).empty())
      return "a deletion has not ended.";
    return std::nullopt;
  }

  World& world_;
  Cluster cluster_;
  Checker checker_;
  std::vector<TopicPartition> partitions_;
  std::list<Traffic> traffic_;
};

}  // namespace

TrialReport run_trial(const TrialPlan& plan) {
  Dice dice(plan.seed);
  const Milliseconds usual{one_of(dice, {1, 1, 10})};
  World world(dice.next(), {usual, usual * 15});
  Trial trial(world, draw_settings(dice, plan.settings));
  TrialReport report;
  try {
    trial.run(plan.acts);
  } catch (const Violation& violation) {
    report.violation = violation.what();
  }
  report.journal = world.chronicle.entries();
  report.acknowledged = trial.acknowledged();
  return report;
}

}  // namespace brokerlab::sim
