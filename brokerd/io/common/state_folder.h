// Where Brokerlab keeps what belongs to the user and to no lab.
#pragma once
#include <cstdlib>
#include <optional>
#include <string>

namespace brokerlab::io {

// $XDG_STATE_HOME/brokerlab, which need not exist. Nothing if neither that nor HOME is set.
[[nodiscard]] inline std::optional<std::string> state_folder() {
  const char* const state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && state[0] == '/') return std::string(state) + "/brokerlab";
  const char* const home = std::getenv("HOME");
  if (home == nullptr || home[0] == '\0') return std::nullopt;
  return std::string(home) + "/.local/state/brokerlab";
}

}  // namespace brokerlab::io
