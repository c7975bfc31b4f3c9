// The one table of what can be done to a cluster at random. The seeded search, its settled scripts
// and chaos each draw from it, with weights of their own.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "brokerd/config/cluster_mode.h"
#include "lab/backends/sim/scheduler.h"

namespace brokerlab::lab {

// `ctl sim --faults` can name the first four.
enum class FaultFamily {
  kCrash,
  kNetwork,
  kPowerCut,
  kWipe,
  kSwap,
  kUnclean,
  kDisk,
  kTrap,
  kGlitch,
  kOperation,
  kRepair
};

// Chaos plans without looking at the cluster, so it must know what a fault needs of its victim, and
// in what state it leaves the victim.
enum class FaultEffect {
  kUnchanged,     // Any broker can be the victim.
  kKeepsRunning,  // The broker must be running, and keeps running.
  kPauses,
  kRestarts,  // Its process is ended, and another started.
  kEnds,
  kEndsTwo,  // The processes of both brokers are ended.
  kEndsAll,
  kMayEnd,  // It may end or pause at any moment, so nothing else may count on it.
  kOutage,
};

enum class FaultMoment {
  kAnyTime,
  kFirst,   // Only in a cluster that has recovered. Otherwise it would be refused, or never return.
  kUnsafe,  // Only with --unsafe, because Kafka admits that it can lose committed records.
};

struct RandomFault {
  struct Weights {
    int search = 0;
    int settled = 0;
    int chaos = 0;
  };

  FaultFamily family;
  Weights weights;
  // Lines of a script, with blanks in braces: {running} is a node that runs, {same} the node of
  // an earlier blank, and {a|b} one of those words.
  std::string_view pattern;
  // These three are for chaos.
  std::string_view name;  // As `chaos --only` knows it.
  FaultEffect effect = FaultEffect::kUnchanged;
  FaultMoment moment = FaultMoment::kAnyTime;
};

// A new row changes what every seed of its mode draws.
[[nodiscard]] std::span<const RandomFault> random_faults(
    ClusterMode mode = ClusterMode::kZooKeeper);

// Fills the blanks from left to right. It draws plain values by itself, such as {bytes}, and asks
// `from_cluster` for brokers and partitions. Nothing if that has no value for a blank.
[[nodiscard]] std::optional<std::string> fill_blanks(
    std::string_view pattern, sim::Dice& dice,
    const std::function<std::optional<std::string>(std::string_view blank)>& from_cluster);

}  // namespace brokerlab::lab
