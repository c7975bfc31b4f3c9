#include "lab/cluster/lifecycle.h"

#include <random>

#include "brokerd/seam/platform.h"
#include "lab/cluster/context.h"

namespace brokerlab::lab {

Uuid random_uuid() {
  struct HostRandom : Random {
    std::uint64_t next() override { return device(); }
    std::random_device device;
  };
  return HostRandom().uuid();
}

Uuid Lifecycle::new_cluster_id() { return random_uuid(); }

LabLock::LabLock(Context& context, Needs needs)
    : lifecycle_(context.lifecycle()), is_held_(lifecycle_.lock(context, needs)) {}

LabLock::~LabLock() {
  if (is_held_) lifecycle_.unlock();
}

}  // namespace brokerlab::lab
