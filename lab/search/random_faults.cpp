#include "lab/search/random_faults.h"

#include <vector>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

std::optional<std::string> draw_plain_value(std::string_view blank, sim::Dice& dice) {
  if (blank == "bytes") return std::to_string(dice.below(600)) + "B";
  if (blank == "steps") return std::to_string(dice.below(dice.one_of({8, 40, 200})));
  if (blank == "action") {
    const char* moment = dice.one_in(2) ? " --after" : "";
    return dice.one_of<std::string>({"hangup", "kill", "pause", "isolate"}) + moment;
  }
  if (blank == "span") blank = "0.02session|0.2session|0.7session|1.2lag";
  if (blank == "frequent-api")
    blank = "Produce|Produce|Fetch|LeaderAndIsr|UpdateMetadata|AlterPartition|OffsetCommit";
  if (blank == "api") {
    blank =
        "Produce|Fetch|LeaderAndIsr|LeaderAndIsr|UpdateMetadata|AlterPartition|AlterPartition|"
        "ControlledShutdown|StopReplica|ListOffsets|OffsetCommit|JoinGroup|SyncGroup";
  }
  if (blank == "frequent-kraft-api")
    blank = "Produce|Fetch|Fetch|BrokerHeartbeat|AlterPartition|OffsetCommit";
  if (blank == "kraft-api") {
    blank =
        "Produce|Fetch|Fetch|Vote|Vote|BeginQuorumEpoch|EndQuorumEpoch|FetchSnapshot|"
        "BrokerRegistration|"
        "BrokerHeartbeat|AlterPartition|AlterPartition|Envelope|ListOffsets|OffsetCommit|JoinGroup";
  }
  if (blank.find('|') == std::string_view::npos) return std::nullopt;
  return std::string(dice.one_of(split(blank, '|')));
}

std::span<const RandomFault> faults_with_zookeeper() {
  using enum FaultFamily;
  using enum FaultEffect;
  using enum FaultMoment;
  static constexpr RandomFault kFaults[] = {
      // First the steps that only a settled script takes. They wait for their answer, while the
      // search's steps give up before it comes. A write goes to one broker, because it is luck
      // which broker a client asks for metadata.
      {kCrash, {0, 3, 0}, "kill {leader}"},
      {kCrash, {0, 4, 3}, "restart {running}", "restart", kRestarts},
      {kWipe, {0, 4, 0}, "wipe {stopped}"},
      {kOperation, {0, 10, 0}, "elect unclean {partition}"},
      {kOperation, {0, 8, 0}, "elect preferred {partition}"},
      {kOperation, {0, 14, 16}, "reassign {partition} {replicas}", "reassign", kUnchanged, kFirst},
      {kOperation, {0, 6, 0}, "reassign {moving} {replicas}"},
      {kOperation, {0, 8, 0}, "reassign {moving} --cancel"},
      {kOperation, {0, 1, 0}, "config topic {topic} unclean.leader.election.enable=true"},
      {kOperation, {0, 1, 0}, "config topic {topic} min.insync.replicas=2"},
      {kOperation, {0, 5, 0}, "topic create passing --assignment {assignment}"},
      {kOperation, {0, 2, 0}, "topic alter {topic} --partitions 3"},
      {kOperation, {0, 3, 0}, "topic delete passing"},
      {kOperation,
       {0, 1, 0},
       "produce {topic} --partition {index} --to {leader} --count 2 --acks 0"},
      {kOperation,
       {0, 4, 0},
       "produce {topic} --partition {index} --to {leader} --count 2 --acks 1"},
      {kOperation,
       {0, 4, 0},
       "produce {topic} --partition {index} --to {leader} --count 2 --acks all"},
      {kOperation,
       {0, 3, 0},
       "produce {topic} --partition {index} --to {running} --count 2 --acks 1"},
      {kOperation,
       {0, 2, 0},
       "produce {topic} --partition {index} --to {running} --count 2 --acks all"},

      {kCrash, {4, 4, 8}, "kill {running}", "kill", kEnds},
      {kCrash, {0, 0, 1}, "kill all", "kill", kEndsAll},
      {kCrash, {3, 3, 4}, "stop {running}", "stop", kEnds},
      {kCrash, {0, 0, 5}, "stop {running}\nstart {same} --port auto", "restart", kRestarts, kFirst},
      {kCrash, {3, 3, 8}, "pause {running}", "pause", kPauses},

      {kNetwork, {1, 1, 2}, "isolate {any}", "isolate"},
      {kNetwork, {2, 2, 2}, "isolate {any} --from peers", "isolate"},
      {kNetwork, {2, 2, 1}, "isolate {any} --from registry", "isolate"},
      {kNetwork, {2, 2, 1}, "isolate {any} --from peers,registry", "isolate"},
      {kNetwork, {0, 0, 3}, "isolate {any} --from {clients|peers,clients}", "isolate"},
      {kNetwork, {1, 1, 2}, "isolate {any} --inbound", "isolate"},
      {kNetwork, {2, 2, 1}, "isolate {any} --outbound", "isolate"},
      {kNetwork, {3, 3, 3}, "cut {any} {other} --one-way", "cut"},
      {kNetwork, {1, 1, 3}, "cut {any} {other}", "cut"},
      {kNetwork, {1, 1, 3}, "split {any} {rest}", "split"},
      {kNetwork, {0, 0, 2}, "split {any} {rest} --registry-with {same}", "split"},
      {kNetwork, {1, 1, 3}, "outage", "outage", kOutage},

      {kPowerCut, {3, 0, 5}, "powercut {any}", "powercut", kEnds, kUnsafe},
      {kPowerCut, {1, 0, 3}, "powercut all", "powercut", kEndsAll, kUnsafe},
      {kWipe, {3, 0, 0}, "wipe {stopped}"},
      {kWipe, {0, 0, 5}, "kill {running}\nwipe {same}", "wipe", kEnds, kUnsafe},
      // A broker that has left every ISR cannot be elected until it has caught up again.
      {kPowerCut, {0, 0, 20}, "kill {running}\nsettle\npowercut {same}", "powercut", kEnds, kFirst},
      {kWipe, {0, 0, 20}, "kill {running}\nsettle\nwipe {same}", "wipe", kEnds, kFirst},
      {kSwap, {2, 0, 0}, "swap {stopped} {also-stopped}"},
      {kSwap,
       {0, 0, 6},
       "kill {running} {other}\nswap {same} {other}\nfails InconsistentBrokerId start {same}\nswap "
       "{same} {other}",
       "swap",
       kEndsTwo,
       kFirst},
      {kUnclean, {4, 0, 0}, "elect unclean {briefly}"},
      {kUnclean,
       {0, 0, 3},
       "heal\nkill {running}\nwait 2session\nkill {rest}\nstart {same}\nwait 2session\nelect "
       "unclean",
       "elect",
       kEndsAll,
       kUnsafe},

      {kDisk, {1, 0, 3}, "disk {any} full --after {bytes}", "disk", kMayEnd},
      {kDisk, {1, 0, 2}, "disk {any} broken --after {bytes}", "disk", kMayEnd},
      {kDisk, {1, 0, 0}, "disk {any} slow --delay {span}"},
      {kDisk, {0, 0, 2}, "disk {any} slow --delay {5ms|20ms}", "disk", kKeepsRunning},
      {kTrap, {6, 0, 0}, "trap {any} {api} {action}"},
      {kTrap,
       {0, 0, 4},
       "trap {any} {frequent-api} {hangup|isolate} {|--after}",
       "trap",
       kKeepsRunning},
      {kTrap, {0, 0, 6}, "trap {any} {frequent-api} {kill|pause} {|--after}", "trap", kMayEnd},
      {kGlitch, {2, 0, 0}, "slow {any} {span}"},
      {kGlitch, {0, 0, 3}, "slow {any} {0.05session|0.3session|0.8lag}", "slow"},
      {kGlitch, {0, 0, 2}, "slow {any} --rate {2KB/s|20KB/s}", "slow"},
      {kGlitch, {4, 0, 0}, "glitch crash {any} {steps}"},
      {kGlitch, {2, 0, 0}, "glitch reset {any}"},
      {kGlitch, {3, 0, 0}, "glitch depose"},

      {kOperation, {2, 0, 8}, "elect preferred {briefly}", "elect", kUnchanged, kFirst},
      {kOperation, {3, 0, 0}, "reassign {settled} {replicas} {briefly}"},
      {kOperation, {1, 0, 0}, "reassign {settled} {replicas} --throttle 1KB/s {briefly}"},
      {kOperation, {2, 0, 0}, "reassign {moving} --cancel {briefly}"},
      {kOperation,
       {2, 0, 0},
       "topic create passing --partitions 2 --replication-factor 2 {briefly}"},
      {kOperation, {1, 0, 0}, "topic alter passing --partitions 3 {briefly}"},
      {kOperation, {2, 0, 0}, "topic delete passing {briefly}"},
      {kOperation,
       {3, 0, 0},
       "produce t --partition {index} --key k{index} --count 2 --acks 1 {briefly}"},

      {kRepair, {7, 7, 0}, "start {stopped}"},
      {kRepair, {1, 0, 0}, "start {stopped} --now"},
      {kRepair, {7, 7, 0}, "resume {paused}"},
      {kRepair, {1, 1, 0}, "heal {any}"},
      {kRepair, {6, 6, 0}, "{heal}"},
  };
  return kFaults;
}

// KRaft mode has the faults above, except those that need ZooKeeper or its requests, and some more.
std::vector<RandomFault> faults_with_kraft() {
  using enum FaultFamily;
  using enum FaultEffect;
  using enum FaultMoment;
  std::vector<RandomFault> faults;
  for (const RandomFault& fault : faults_with_zookeeper()) {
    const bool needs_zookeeper =
        fault.family == kTrap || fault.pattern == "glitch depose" ||
        fault.pattern.find("InconsistentBrokerId") != std::string_view::npos;
    if (!needs_zookeeper) faults.push_back(fault);
  }
  faults.insert(
      faults.end(),
      {
          {kCrash, {2, 0, 0}, "kill {running-controller}"},
          {kCrash, {1, 0, 1}, "kill controllers", "kill", kEndsAll},
          {kCrash, {2, 0, 0}, "restart {running-controller}"},
          {kNetwork, {3, 0, 0}, "isolate {running-controller} --from controllers"},
          {kNetwork, {2, 0, 0}, "cut {running-controller} {other-controller}"},
          {kNetwork, {2, 0, 0}, "cut {running-controller} {other-controller} --one-way"},
          // A controller syncs what it promises, so a power cut must cost it nothing.
          {kGlitch, {3, 0, 0}, "powercut {only-controller}"},
          {kPowerCut, {1, 0, 2}, "powercut all controllers", "powercut", kEndsAll, kUnsafe},
          {kTrap, {8, 0, 0}, "trap {any} {kraft-api} {action}"},
          {kTrap,
           {0, 0, 4},
           "trap {any} {frequent-kraft-api} {hangup|isolate} {|--after}",
           "trap",
           kKeepsRunning},
          {kTrap,
           {0, 0, 6},
           "trap {any} {frequent-kraft-api} {kill|pause} {|--after}",
           "trap",
           kMayEnd},
          {kRepair, {4, 0, 0}, "start {stopped-controller}"},
      });
  return faults;
}

}  // namespace

std::span<const RandomFault> random_faults(ClusterMode mode) {
  static const std::vector<RandomFault> kWithKraft = faults_with_kraft();
  return mode == ClusterMode::kKraft ? kWithKraft : faults_with_zookeeper();
}

std::optional<std::string> fill_blanks(
    std::string_view pattern, sim::Dice& dice,
    const std::function<std::optional<std::string>(std::string_view blank)>& from_cluster) {
  std::string text;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}');
    const std::string_view blank = pattern.substr(open + 1, close - open - 1);
    std::optional<std::string> value = draw_plain_value(blank, dice);
    if (!value) value = from_cluster(blank);
    if (!value) return std::nullopt;
    text.append(pattern.substr(0, open)).append(*value);
    pattern.remove_prefix(close + 1);
  }
  return std::string(trim(text.append(pattern)));
}

}  // namespace brokerlab::lab
