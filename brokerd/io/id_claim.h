// Tells a node in KRaft mode whether it is the lab's first running process with its id. The claim
// is a lock on one byte of shm/node-ids. Nobody waits for it, and the kernel frees it when its
// holder dies.
#pragma once
#include <fcntl.h>

#include "brokerd/io/lab_folder.h"
#include "shm/descriptor.h"

namespace brokerlab::io {

class IdClaim {
 public:
  IdClaim(const LabFolder& lab, BrokerId id)
      : file_(::open((lab.shm() + "/node-ids").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)),
        id_(id) {}

  // Takes the claim, if no other process has it.
  [[nodiscard]] bool try_to_hold() {
    const flock byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = raw(id_), .l_len = 1};
    is_held_ = is_held_ || ::fcntl(file_.get(), F_OFD_SETLK, &byte) == 0;
    return is_held_;
  }

 private:
  Descriptor file_;
  BrokerId id_;
  bool is_held_ = false;
};

}  // namespace brokerlab::io
