// The faults that chaos draws from, as lines of a script. Of words with bars between them one is
// drawn, and _ stands for none. $a is the victim, $b another broker, $rest all but the victim,
// $partition one that is under load, and $replicas a list for it.
#pragma once
#include <string_view>

namespace brokerlab::lab {

// What a fault needs of its victim, and leaves of it.
enum class FaultEffect {
  kNone,     // Any broker will do.
  kHinders,  // It must be running, and stays so.
  kPauses,
  kBounces,  // Its process is ended, and another started.
  kEnds,
  kEndsTwo,  // $b as well.
  kEndsAll,
  kDooms,  // It may end or pause at any moment, so nothing else may count on it.
  kOutage,
};

enum class FaultMoment {
  kAnyTime,
  kFirst,   // Only in a cluster that has recovered. Else it would be refused, or never return.
  kUnsafe,  // Only with --unsafe, for Kafka admits that it can lose committed records.
};

struct ChaosFault {
  std::string_view name;
  int weight;
  FaultEffect effect;
  FaultMoment when;
  std::string_view lines;
};

inline constexpr ChaosFault kChaosFaults[] = {
    {"kill", 8, FaultEffect::kEnds, FaultMoment::kAnyTime, "kill $a"},
    {"kill", 1, FaultEffect::kEndsAll, FaultMoment::kAnyTime, "kill all"},
    {"stop", 4, FaultEffect::kEnds, FaultMoment::kAnyTime, "stop $a"},
    {"restart", 3, FaultEffect::kBounces, FaultMoment::kAnyTime, "restart $a"},
    {"restart", 5, FaultEffect::kBounces, FaultMoment::kFirst, "stop $a\nstart $a --port auto"},
    {"pause", 8, FaultEffect::kPauses, FaultMoment::kAnyTime, "pause $a"},
    {"isolate", 7, FaultEffect::kNone, FaultMoment::kAnyTime,
     "isolate $a --from peers|clients|registry|peers,registry|peers,clients"},
    {"isolate", 5, FaultEffect::kNone, FaultMoment::kAnyTime, "isolate $a _|--inbound|--outbound"},
    {"cut", 6, FaultEffect::kNone, FaultMoment::kAnyTime, "cut $a $b _|--one-way"},
    {"split", 5, FaultEffect::kNone, FaultMoment::kAnyTime, "split $a $rest --registry-with $a|$b"},
    {"slow", 3, FaultEffect::kNone, FaultMoment::kAnyTime, "slow $a 0.05session|0.3session|0.8lag"},
    {"slow", 2, FaultEffect::kNone, FaultMoment::kAnyTime, "slow $a --rate 2KB/s|20KB/s"},
    {"outage", 3, FaultEffect::kOutage, FaultMoment::kAnyTime, "outage"},
    {"disk", 5, FaultEffect::kDooms, FaultMoment::kAnyTime,
     "disk $a full|broken --after 1B|50B|700B|3KB"},
    {"disk", 2, FaultEffect::kHinders, FaultMoment::kAnyTime, "disk $a slow --delay 5ms|20ms"},
    {"trap", 4, FaultEffect::kHinders, FaultMoment::kAnyTime,
     "trap $a Produce|Produce|Fetch|LeaderAndIsr|AlterPartition|OffsetCommit hangup|isolate "
     "_|--after"},
    {"trap", 6, FaultEffect::kDooms, FaultMoment::kAnyTime,
     "trap $a Produce|Produce|Fetch|LeaderAndIsr|UpdateMetadata|AlterPartition|OffsetCommit "
     "kill|pause _|--after"},
    // A broker that has left every ISR cannot be elected until it has caught up again.
    {"wipe", 20, FaultEffect::kEnds, FaultMoment::kFirst, "kill $a\nsettle\nwipe $a"},
    {"powercut", 20, FaultEffect::kEnds, FaultMoment::kFirst, "kill $a\nsettle\npowercut $a"},
    {"swap", 6, FaultEffect::kEndsTwo, FaultMoment::kFirst,
     "kill $a $b\nswap $a $b\nfails InconsistentBrokerId start $a\nswap $a $b"},
    {"elect", 8, FaultEffect::kNone, FaultMoment::kFirst, "elect preferred"},
    {"reassign", 16, FaultEffect::kNone, FaultMoment::kFirst, "reassign $partition $replicas"},
    {"wipe", 5, FaultEffect::kEnds, FaultMoment::kUnsafe, "kill $a\nwipe $a"},
    {"powercut", 5, FaultEffect::kEnds, FaultMoment::kUnsafe, "powercut $a"},
    {"powercut", 3, FaultEffect::kEndsAll, FaultMoment::kUnsafe, "powercut all"},
    {"elect", 3, FaultEffect::kEndsAll, FaultMoment::kUnsafe,
     "heal\nkill $a\nwait 2session\nkill $rest\nstart $a\nwait 2session\nelect unclean"},
};

}  // namespace brokerlab::lab
