// Finds out which back end a lab in a folder has.
#pragma once
#include <memory>
#include <string>

#include "lab/cluster/backend.h"

namespace brokerlab::lab {

[[nodiscard]] std::shared_ptr<Backend> open_lab(const std::string& folder);

}  // namespace brokerlab::lab
