// A name for this boot of the host. Linux only.
#pragma once
#include <string>

namespace brokerlab::shm {

// Throws std::runtime_error if the kernel will not tell.
[[nodiscard]] std::string kernel_boot_id();

}  // namespace brokerlab::shm
