// The small file in which a load's process posts its report. `lab` is the lab's folder.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/load_report.h"

namespace brokerlab::lab {

// The name of its background process, and the start of the paths of its files.
[[nodiscard]] std::string load_name(const std::string& topic);
[[nodiscard]] std::string load_path(const std::string& lab, const std::string& topic);

void post_load_report(const std::string& lab, const LoadReport& load);
[[nodiscard]] std::optional<LoadReport> read_load_report(const std::string& lab,
                                                         const std::string& topic);
[[nodiscard]] std::vector<LoadReport> reports_of_running_loads(const std::string& lab);
[[nodiscard]] std::vector<LoadReport> reports_at_size_limit(const std::string& lab);

}  // namespace brokerlab::lab
