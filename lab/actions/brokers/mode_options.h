// The options of `up` that choose between ZooKeeper and KRaft, and KRaft's controllers.
#pragma once
#include <optional>

#include "lab/actions/brokers/config_import.h"
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter mode_parameter();
[[nodiscard]] Parameter controllers_parameter();
[[nodiscard]] Parameter combined_parameter();
void check_mode_options(const Arguments& arguments);

// Sets the mode and the quorum of a lab that has no nodes yet, and will have these brokers.
void choose_mode(Context& context, const Arguments& arguments,
                 const std::optional<ConfigFile>& file, const BrokerList& brokers,
                 LabSettings& settings);
// For a lab that has nodes. Throws Refused if the arguments ask for another mode or quorum.
void require_same_mode(Context& context, const Arguments& arguments, const LabSettings& settings);
// Sets `first_controller`, for a lab in KRaft mode.
void choose_first_controller(Context& context, const Arguments& arguments,
                             const BrokerList& brokers, LabSettings& settings);

}  // namespace brokerlab::lab
