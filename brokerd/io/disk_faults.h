// What the lab's disk faults do to a read or a write. They give the errors that a real disk would.
#pragma once
#include <cstdint>
#include <functional>
#include <utility>

#include "brokerd/base/event.h"
#include "shm/controls.h"

namespace brokerlab::io {

class DiskFaults {
 public:
  struct Allowed {
    std::int64_t bytes = 0;  // How many may be written.
    int error = 0;           // Why not all.
  };

  // `while_stalled` is called again and again while a slow disk holds up a write.
  DiskFaults(
      shm::Controls& controls, BrokerId self, std::function<void()> while_stalled = [] {})
      : controls_(controls), self_(self), while_stalled_(std::move(while_stalled)) {}

  // Counts towards a fault that was set to begin later, and waits if the disk is slow.
  [[nodiscard]] Allowed on_append(std::int64_t bytes);
  [[nodiscard]] int write_error();
  [[nodiscard]] int read_error();
  // The lab's action, if the lab has made the disk fail.
  [[nodiscard]] EventId cause();

 private:
  [[nodiscard]] const shm::Fault* in_force(shm::Fault::Kind kind);
  [[nodiscard]] std::int64_t count_down(shm::Fault::Kind kind, std::int64_t bytes);

  shm::Controls& controls_;
  BrokerId self_;
  std::function<void()> while_stalled_;
};

}  // namespace brokerlab::io
