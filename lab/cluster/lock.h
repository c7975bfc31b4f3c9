// Keeps two ctl commands from starting or clearing away a lab's processes at the same time. The
// kernel frees it when its holder dies. Brokers never take it, and neither does looking.
#pragma once
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

class LabLock {
 public:
  // Waits for it, or throws Refused. A context that holds it may take it again.
  explicit LabLock(Context& context);
  LabLock(const LabLock&) = delete;
  LabLock& operator=(const LabLock&) = delete;
  ~LabLock();

 private:
  Context& context_;
  Descriptor folder_;  // Open only in the outermost lock.
};

}  // namespace brokerlab::lab
