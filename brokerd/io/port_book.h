// Which ports are a lab's. It is recorded only with locks and sockets, so the kernel releases it
// when a process dies.
#pragma once
#include <cstdint>

#include "brokerd/io/lab_folder.h"
#include "shm/descriptor.h"

namespace brokerlab::io {

// Tells all labs of the machine that a TCP port is reserved, even while nothing listens on it. The
// claim is a UDP socket with that number. It is not open if there is a claim already, unless it
// `joins` that one.
[[nodiscard]] Descriptor claim_port(std::int32_t port, bool joins);

// Tells a lab's own processes which ports are theirs. An entry is a lock on one byte of shm/ports,
// and lasts while the book that made it is open in some process. A book sees the others' entries.
class PortBook {
 public:
  PortBook() = default;  // That of a lab which has no ports.
  explicit PortBook(const LabFolder& lab);

  // A broker of this lab listens on it now.
  void set_served(std::int32_t port) const;
  [[nodiscard]] bool is_served(std::int32_t port) const;

  // The claim on it is this lab's.
  void set_kept(std::int32_t port) const;
  [[nodiscard]] bool is_kept(std::int32_t port) const;
  [[nodiscard]] bool is_kept_by_another_lab(std::int32_t port) const;

  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  Descriptor file_;
};

}  // namespace brokerlab::io
