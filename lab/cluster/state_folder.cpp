#include "lab/cluster/state_folder.h"

#include <cstdlib>

#include "lab/cluster/files.h"

namespace brokerlab::lab {

std::string temporary_folder() {
  const std::string chosen = environment("TMPDIR");
  return absolute_path(chosen.empty() ? "/tmp" : chosen);
}

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace brokerlab::lab
