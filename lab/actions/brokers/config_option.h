// The option --config FILE of `up`, `sim` and `drill`: the server.properties of a real cluster.
#pragma once
#include <optional>

#include "lab/actions/brokers/config_import.h"
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter config_parameter();

// Nothing if --config was not typed. In a script, a relative path begins at the script's folder.
// Throws BadUsage.
[[nodiscard]] std::optional<ConfigFile> read_config_option(const Context& context,
                                                           const Arguments& arguments);

// True if --config names a file of KRaft mode. It looks ahead, for a script that has not reached
// that line yet. So it reports no mistake, and does not read a pipe, which can be read only once.
[[nodiscard]] bool names_kraft_config(const std::string& script_folder, const Arguments& arguments);

}  // namespace brokerlab::lab
