#include "lab/cluster/lifecycle.h"

#include "lab/cluster/context.h"

namespace brokerlab::lab {

LabLock::LabLock(Context& context, Needs needs)
    : lifecycle_(context.lifecycle()), is_held_(lifecycle_.lock(context, needs)) {}

LabLock::~LabLock() {
  if (is_held_) lifecycle_.unlock();
}

}  // namespace brokerlab::lab
