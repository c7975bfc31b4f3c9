// Where ctl keeps what belongs to the user and to no lab: the default lab, history and progress.
#pragma once
#include <optional>
#include <string>

namespace brokerlab::lab {

// $XDG_STATE_HOME/brokerlab, which need not exist. Nothing if neither that nor HOME is set.
[[nodiscard]] std::optional<std::string> state_folder();

[[nodiscard]] std::string temporary_folder();  // $TMPDIR or /tmp, where throwaway labs go.

[[nodiscard]] std::string environment(const char* name);  // "" if it is not set.

}  // namespace brokerlab::lab
