// What tests may vary about a lab's shared memory. A real lab uses the defaults.
#pragma once
#include <cstddef>
#include <string>

namespace brokerlab::shm {

struct Options {
  // Empty means BROKERLAB_BOOT_ID if that is set, and otherwise the kernel's.
  std::string boot_id;
  // The least room for records in a new log.
  std::size_t log_bytes = std::size_t{256} << 10;
};

}  // namespace brokerlab::shm
