// The faults of a drill, as lines of a script. $leader leads the one partition, and $a and $b
// follow it. The controller holds no replica, so no election of a controller can decide a verdict.
#pragma once
#include <string_view>

namespace brokerlab::lab {

struct DrillFault {
  enum class Writes {
    kStall,  // No broker accepts writes until the cluster has reacted.
    // The fault lasts until a write has reached the leader, because that is what it tests.
    kReachLeader,
    kAreUnsafe,  // No write can be safe until the recovery.
  };
  std::string_view name;
  std::string_view story;
  Writes writes;
  std::string_view inject;   // Played before the fault's values are given.
  std::string_view recover;  // Played after they are given.
};

inline constexpr DrillFault kDrillFaults[] = {
    {"crash", "Broker $leader, the leader, is killed", DrillFault::Writes::kStall, "kill $leader",
     "start $leader"},
    {"pause", "Broker $leader, the leader, is paused past its session", DrillFault::Writes::kStall,
     "pause $leader",
     "expect leader:drill-0 != $leader within 20session\n"
     "resume $leader"},
    {"zombie", "Broker $leader goes on leading after it is replaced",
     DrillFault::Writes::kReachLeader, "isolate $leader --from peers,registry",
     "expect leader:drill-0 != $leader within 20session\n"
     "heal"},
    {"uncopied", "Broker $leader dies with writes that nobody has copied",
     DrillFault::Writes::kReachLeader, "isolate $leader --from peers",
     "kill $leader\n"
     "expect leader:drill-0 != $leader within 20session\n"
     "heal\n"
     "start $leader"},
    {"lost-reply", "Broker $leader takes a write, and its reply is lost",
     DrillFault::Writes::kReachLeader, "trap $leader Produce hangup --after", "heal"},
    {"one-replica", "Brokers $a and $b stop, and leave one replica in sync",
     DrillFault::Writes::kAreUnsafe,
     "stop $a $b\n"
     "expect isr:drill-0@$leader == $leader within 20session",
     "start $a $b"},
};

}  // namespace brokerlab::lab
