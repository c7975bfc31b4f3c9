// Where ctl keeps what belongs to the user and to no lab: the default lab, history and progress.
#pragma once
#include <string>

#include "brokerd/io/common/state_folder.h"

namespace brokerlab::lab {

using io::state_folder;

[[nodiscard]] std::string temporary_folder();  // $TMPDIR or /tmp, where throwaway labs go.

[[nodiscard]] std::string environment(const char* name);  // "" if it is not set.

}  // namespace brokerlab::lab
