// ctl(1), made from the commands' definitions.
#pragma once
#include <string>

namespace brokerlab::lab {

[[nodiscard]] std::string man_page();

}  // namespace brokerlab::lab
