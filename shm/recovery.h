// What a new boot of the host inherits from the files of earlier ones. It only reads them, so it
// may be cut short or repeated at any point.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "shm/tree.h"

namespace brokerlab::shm {

struct Inheritance {
  Tree tree;  // With no session, and past every zxid and session id that can have been used.
  Instant lab_time;
  std::uint64_t last_event = 0;
  bool shut_down = false;
};

// With no folders it is a new lab. Throws if they hold less than a crash can explain.
[[nodiscard]] Inheritance inherit_from(const std::vector<std::string>& boot_folders);

}  // namespace brokerlab::shm
