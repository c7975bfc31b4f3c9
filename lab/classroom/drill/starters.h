// The programs in starters/, from which a student can begin. The build puts them into ctl.
#pragma once
#include <string_view>

namespace brokerlab::lab {

[[nodiscard]] std::string_view starter_program(std::string_view role);

}  // namespace brokerlab::lab
