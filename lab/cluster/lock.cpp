#include "lab/cluster/lock.h"

#include <fcntl.h>
#include <sys/file.h>

namespace brokerlab::lab {

LabLock::LabLock(Context& context) : context_(context) {
  if (context.locked_ || context.stand_in() != nullptr) return;
  // The folder itself is locked, so that there is no file to leave in one that is not a lab.
  folder_ = Descriptor(::open(context.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_.is_open()) throw_system_error("open the folder", context.folder);
  const Wait wait{"another ctl command to finish with this lab", std::chrono::seconds(60)};
  const bool taken = context.wait_until(wait, [&] {
    if (::flock(folder_.get(), LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) throw_system_error("lock", context.folder);
    return false;
  });
  if (!taken) {
    throw Refused(
        "Another ctl command is still busy with this lab. If it was suspended with Ctrl-Z, "
        "resume or end it.");
  }
  context.locked_ = true;
}

LabLock::~LabLock() {
  if (folder_.is_open()) context_.locked_ = false;
}

}  // namespace brokerlab::lab
