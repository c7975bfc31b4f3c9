// How a lesson is shown to a student: with the commands that a person would type, and with a
// sentence in the place of each line that only tests the cluster.
#pragma once
#include <functional>
#include <string>

#include "brokerd/config/cluster_mode.h"
#include "lab/command/types.h"
#include "lab/script/step.h"

namespace brokerlab::lab {

// True for `expect` and `settle`. A person would look and wait, and would not type these.
[[nodiscard]] bool only_tests(const Step& step);
// For such a step: whether it may wait for the cluster.
[[nodiscard]] bool may_wait(const Step& test);

// The command of `step`, with durations such as 0.5session given in seconds. `units` is called
// only if there is such a duration.
[[nodiscard]] std::string command_in_seconds(const Step& step,
                                             const std::function<TimeUnits()>& units);

// What a test that has passed saw, such as "After 5.8 s, the leader of orders-0 is broker 2."
// `result` is what its command returned. With `only_if_it_waited`, or for `settle`, the sentence is
// empty unless time has passed.
[[nodiscard]] std::string outcome_sentence(const Step& test, const Json& result, ClusterMode mode,
                                           bool only_if_it_waited);

}  // namespace brokerlab::lab
