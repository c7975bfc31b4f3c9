// The processes that a lab has started, brokers and loads alike, each under a name. `down` and the
// end of a script stop them all, and give each a moment to act on SIGTERM unless it is a broker.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lab/backends/process/process.h"
#include "lab/cluster/context.h"

namespace brokerlab::lab {

inline constexpr const char* kKeeperName = "keeper";  // See lab/backends/process/keeper.h.

// Starts it and notes it in the lab's folder. Throws Refused if one of that name is alive.
// The name becomes a file's name.
ProcessIdentity start_background(Context& context, const std::string& name, Launch launch);

// Returns nothing if no process had that name, or if it has ended.
[[nodiscard]] std::optional<ProcessIdentity> find_background(const std::string& lab,
                                                             const std::string& name);
// Only of the processes that are alive.
[[nodiscard]] std::vector<std::string> background_names(const std::string& lab);
// All of the lab's processes that are alive. It works on a lab that is too damaged to open.
[[nodiscard]] std::map<std::string, ProcessIdentity> background_processes(
    const std::string& folder);

// Sends SIGTERM, and SIGKILL if the process is still there after `grace`. Returns once it is gone.
void stop_background(Context& context, const std::string& name, Duration grace);

}  // namespace brokerlab::lab
