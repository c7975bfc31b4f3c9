#include "lab/search/seeded/settled_story.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/command/types.h"
#include "lab/search/seeded/faults.h"

namespace brokerlab::sim {
namespace {

constexpr int kSettledSteps = 16;

// Short, so that a script spends less time waiting. The session stays long enough for a busy JVM.
constexpr const char* kShortTimers =
    "--set replica.lag.time.max.ms=3000 --set replica.socket.timeout.ms=3000 --set "
    "controller.socket.timeout.ms=3000 --set request.timeout.ms=3000";

WeightedFaults settled_faults(ClusterMode mode) {
  WeightedFaults weighted;
  for (const lab::RandomFault& fault : lab::random_faults(mode))
    weighted.insert(weighted.end(), fault.weights.settled, fault.pattern);
  return weighted;
}

bool holds_offline_partition(const lab::Snapshot& cluster, std::string_view broker) {
  const auto id = static_cast<BrokerId>(*parse_integer(broker));
  return std::ranges::any_of(cluster.topics, [&](const auto& topic) {
    return std::ranges::any_of(topic.second.partitions, [&](const lab::PartitionStatus& each) {
      return cluster.offline(each) && contains(each.assignment.replicas, id);
    });
  });
}

class SettledStory {
 public:
  SettledStory(SimulatedRun& run, std::uint64_t seed, ClusterMode mode)
      : run_(run),
        dice_(Dice(seed).next()),
        is_kraft_(mode == ClusterMode::kKraft),
        balances_(dice_.one_in(4) && !is_kraft_),
        faults_(settled_faults(mode)) {}

  void write() {
    open();
    for (int left = kSettledSteps; left > 0 && !run_.violation(); --left) {
      if (is_kraft_ && dice_.one_in(8) && look().faults.faults.empty()) replace_controller();
      const std::string line = draw_step();
      step(line);
      if (line != "outage") continue;
      // Anything else that waited for the registry would continue in a random order.
      step(draw(dice_.one_in(2) ? "kill " : "produce "));
      step("heal");
    }
    repair();
  }

 private:
  lab::Snapshot look() { return run_.simulation().snapshot(); }

  void add(const std::string& line) { run_.demand(line); }

  // It is luck which controller wins, so no line names one by its id.
  void replace_controller() {
    step(dice_.one_of({"kill controller", "stop controller"}));
    step("start controllers");
  }

  void open() {
    const auto brokers = dice_.one_of({3, 3, 4});
    std::string up = fmt::format("up --brokers {} {}", brokers, kShortTimers);
    if (is_kraft_) up += " --mode kraft";
    if (!balances_) up += " --set auto.leader.rebalance.enable=false";
    if (dice_.one_in(4)) up += " --set unclean.leader.election.enable=true";
    if (dice_.one_in(8)) up += " --set controlled.shutdown.enable=false";
    add(up);
    if (balances_) add("wait 2lag");
    add("topic create t --assignment " +
        dice_.one_of<std::string>({"1:2:3", "2:3:1", "3:2", "2:1,3:2", "2:3:1,3:1:2", "2,3"}));
    add("topic create passing --assignment " +
        dice_.one_of<std::string>({"2", "3:2", "1:3", "2:3,3:1"}));
    step("produce t --count 4");
  }

  // Who wins a later election of the controller is luck, and must not decide the script.
  std::string draw(std::string_view beginning = "") {
    const lab::Snapshot cluster = look();
    const bool passing = cluster.topics.contains("passing") && dice_.one_in(3);
    const Focus focus{passing ? "passing" : "t",
                      !is_kraft_ && cluster.controller_epoch == ControllerEpoch{1}, is_kraft_};
    while (true) {
      std::string line = draw_fault(run_.simulation(), dice_, faults_, focus);
      if (line.starts_with(beginning)) return line;
    }
  }

  std::string draw_step() {
    while (true) {
      std::string line = draw();
      if (has_one_outcome(line) && (has_effect(line) || dice_.one_in(8))) return line;
    }
  }

  // A script has few steps, so those that would change nothing are kept rare.
  bool has_effect(const std::string& line) {
    const lab::Snapshot cluster = look();
    const auto words = split(line, ' ');
    if (words[0] == "elect") {
      const auto& partition = cluster.partition(lab::parse_partition(std::string(words[2])));
      return words[1] == "unclean" ? cluster.offline(partition)
                                   : partition.leader() != partition.assignment.replicas.front();
    }
    if (line.starts_with("topic create")) return !cluster.topics.contains("passing");
    if (line.starts_with("topic delete")) return cluster.topics.contains("passing");
    return words[0] != "heal" || !cluster.faults.faults.empty();
  }

  bool has_one_outcome(const std::string& line) {
    const lab::Snapshot cluster = look();
    const auto words = split(line, ' ');
    const auto is = [&](std::initializer_list<std::string_view> commands) {
      return std::ranges::count(commands, words[0]) > 0;
    };
    // KRaft's controllers would fence the brokers in the order of their last heartbeats.
    if (is_kraft_ && is({"outage"})) return false;
    // They place new partitions at random.
    if (is_kraft_ && line.starts_with("topic alter")) return false;
    // On Kafka, a wiped broker's report of its new folder races with the election that it could
    // win.
    if (is_kraft_ && is({"wipe"}) && holds_offline_partition(cluster, words[1])) return false;
    // With two faults, a heal would bring brokers back in any order.
    if (is({"isolate", "cut", "split", "outage"})) {
      return cluster.faults.faults.empty() && !cluster.live().empty();
    }
    // A controller could be back before its successor has looked. Only the first one is known.
    if (is({"restart"}) && !is_kraft_ &&
        (cluster.controller_epoch != ControllerEpoch{1} ||
         words[1] == std::to_string(raw(cluster.controller)))) {
      return false;
    }
    // With the registry out of reach, these end by a timer that keeps running during the next
    // steps.
    if (is({"start", "stop", "restart"})) {
      return cluster.faults.reaches_registry(static_cast<shm::Party>(*parse_integer(words[1])));
    }
    return !is({"elect", "reassign", "config", "topic"}) || !cluster.live().empty();
  }

  void step(const std::string& line) {
    const bool was_cut = !look().faults.faults.empty();
    const std::string_view command = split(line, ' ').front();
    const bool is_request = command == "elect" || command == "reassign" || command == "config" ||
                            command == "topic" || command == "produce";
    add("try " + line + (is_request ? " --timeout 3lag" : ""));
    // This wait is for messages between brokers, which `settle` cannot see.
    add("wait 0.2session");
    add("settle --timeout 10session");
    // `settle` also cannot see that a leader counts a silent follower's lag from its own election.
    const bool may_lag = was_cut || !look().faults.faults.empty();
    // A new controller checks the balance after 5 s.
    const bool may_balance = balances_ && !is_request;
    if (may_lag || may_balance) {
      add("wait 2lag");
      add("settle --timeout 10session");
    }
    add("expect controller-epoch above 0");  // `run --observe` looks after each check.
  }

  // Repairs one thing at a time. What was lost is known only when every partition has a leader.
  void repair() {
    if (!look().faults.faults.empty()) step("heal");
    for (const lab::BrokerStatus& broker : look().brokers) {
      if (broker.state == lab::ProcessState::kPaused) step(fmt::format("resume {}", broker.id));
      if (broker.state == lab::ProcessState::kStopped) step(fmt::format("start {}", broker.id));
    }
  }

  SimulatedRun& run_;
  Dice dice_;
  bool is_kraft_;
  bool balances_;
  WeightedFaults faults_;
};

}  // namespace

void play_settled_story(SimulatedRun& run, std::uint64_t seed, ClusterMode mode) {
  SettledStory(run, seed, mode).write();
}

}  // namespace brokerlab::sim
