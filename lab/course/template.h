// What `ctl course template` prints: a challenge that works as it is, for a teacher to change.
#pragma once

namespace brokerlab::lab {

inline constexpr const char* kChallengeTemplate = R"(# Try it:    ctl course start FILE
# Test it:   ctl grade FILE --solution
# Share it:  ctl course handout FILE > for-students.lab
# Grade it:  ctl grade FILE ANSWERS --csv grades.csv
challenge "Move the leader without an outage"

# The set-up is a script. The student sees only what it says.
up --brokers 4 --controller 4 --set auto.leader.rebalance.enable=false
topic create orders --assignment 1:2:3
produce orders --count 10
say Broker 1 leads orders-0. Make broker 2 lead, with all three in the ISR.

# What the student may run, with the arguments that are pinned. Looking is always allowed.
allow stop kill 1 2 3
allow start 1 2 3 without --set

student

# Each check that misses tells the student its `else`. For partial credit, add --points N.
check always offline == 0 else "For a moment, the partition had no leader."
check leader:orders-0 == 2 else "Broker 2 does not lead."
check isr:orders-0 == 1,2,3 else "A replica is missing from the ISR."

hint "What does a broker do for its partitions when it is stopped cleanly?"

# For a mystery, put the first two lines in the set-up, and the third among the checks.
#   let sick = pick 2 3
#   hidden isolate $sick --inbound
#   check answer broker == $sick

solution
  stop 1
  start 1)";

}  // namespace brokerlab::lab
