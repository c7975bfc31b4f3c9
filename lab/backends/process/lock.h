// Keeps two ctl commands from starting or clearing away a lab's processes at the same time. The
// kernel frees it when its holder dies. Brokers never take it, and neither does looking.
#pragma once
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"

namespace brokerlab::lab {

class LabLock {
 public:
  // What the folder must be once the lock is taken, for a purge may have come first.
  enum class Needs {
    kLab,      // Else it throws Refused.
    kFolder,   // It is made if it is missing.
    kNothing,  // If there is no folder, nothing is locked.
  };

  // Waits for it, or throws Refused. A context that holds it may take it again.
  explicit LabLock(Context& context, Needs needs = Needs::kLab);
  LabLock(const LabLock&) = delete;
  LabLock& operator=(const LabLock&) = delete;
  ~LabLock();

  [[nodiscard]] bool is_held() const { return context_.locked_; }

 private:
  [[nodiscard]] bool try_to_take(Needs needs);

  Context& context_;
  Descriptor folder_;  // Open only in the outermost lock.
};

}  // namespace brokerlab::lab
