#include "lab/backends/process/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace brokerlab::lab {

LabLock::LabLock(Context& context, Needs needs) : context_(context) {
  if (context.locked_ || context.stand_in() != nullptr) return;
  const Wait wait{"another ctl command to finish with this lab", std::chrono::seconds(60)};
  if (!context.wait_until(wait, [&] { return try_to_take(needs); })) {
    throw Refused(
        "Another ctl command is still busy with this lab. If it was suspended with Ctrl-Z, "
        "resume or end it.");
  }
  if (needs == Needs::kLab) (void)read_lab_settings(context.folder);
  context.locked_ = folder_.is_open();
}

// The folder itself is locked, so that there is no file to leave in one that is not a lab. It is
// opened anew each time, since the holder may delete it.
bool LabLock::try_to_take(Needs needs) {
  const std::string& path = context_.folder;
  if (needs == Needs::kFolder) make_folder(path);
  folder_ = Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder_.is_open()) {
    if (errno != ENOENT) throw_system_error("open the folder", path);
    return needs != Needs::kFolder;
  }
  if (::flock(folder_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_system_error("lock", path);
    return false;
  }
  struct stat locked {};
  struct stat named {};
  return ::fstat(folder_.get(), &locked) == 0 && ::stat(path.c_str(), &named) == 0 &&
         locked.st_ino == named.st_ino;
}

LabLock::~LabLock() {
  if (folder_.is_open()) context_.locked_ = false;
}

}  // namespace brokerlab::lab
