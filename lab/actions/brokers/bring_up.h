// What the options of `up` mean, for real and for simulated brokers.
#pragma once
#include "lab/backends/process/launcher.h"

namespace brokerlab::lab {

// If the first `up` was cut short before any broker ran, the next one begins afresh.
void clear_half_made_brokers(const Lab& lab);
// `brokers` are those that a stopped lab has. With none it gets new ones. The controller comes
// first.
[[nodiscard]] BrokerList brokers_in_starting_order(BrokerList brokers, const Arguments& arguments);
// Enters them in `settings`, and returns the broker settings that this changes.
[[nodiscard]] Properties apply_choices(Context& context, const Arguments& arguments,
                                       std::size_t broker_count, LabSettings& settings);
[[nodiscard]] std::vector<BrokerPlan> plan_brokers(const BrokerList& brokers,
                                                   const Properties& changes,
                                                   const Arguments& arguments);

[[nodiscard]] EventId record_up(Context& context);
void start_cluster(Context& context, const std::vector<BrokerPlan>& plans, EventId cause);
[[nodiscard]] Output report_up(Context& context, const BrokerList& brokers);

}  // namespace brokerlab::lab
