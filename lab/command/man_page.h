// ctl(1) and brokerd(1), made of the same words as their --help.
#pragma once
#include <string>

namespace brokerlab::lab {

[[nodiscard]] std::string brokerd_man_page();
[[nodiscard]] std::string ctl_man_page();

}  // namespace brokerlab::lab
