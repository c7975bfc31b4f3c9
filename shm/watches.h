// One participant's one-shot watches. It does no I/O, so the simulator shares it.
#pragma once
#include <string>

#include "shm/znode.h"

namespace brokerlab::shm {

class Watches {
 public:
  void watch_node(const std::string& path);  // The node need not exist.
  void watch_children(const std::string& path);
  // True if the change fires a watch, which is then gone.
  [[nodiscard]] bool fire(const Notification& change);
  void clear();
};

}  // namespace brokerlab::shm
