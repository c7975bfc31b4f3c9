// The programs of the system that a run on Kafka needs: Java's, and nft.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/context.h"

namespace brokerlab::lab {

// Looks on the PATH and in sbin. If the program is missing, it throws BadUsage and names the Debian
// package that has it.
[[nodiscard]] std::string find_tool(const std::string& name, const std::string& package);

// Runs it to its end. If it fails, throws std::runtime_error with the end of what it wrote to
// `log`.
void run_tool(Context& context, const std::string& purpose, const std::vector<std::string>& argv,
              const std::string& log);

// The last few lines of a log, made printable.
[[nodiscard]] std::string end_of_log(const std::string& log);

}  // namespace brokerlab::lab
