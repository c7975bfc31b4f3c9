// Emscripten's flock grants every request. But a ledger's lock tells the audit that its writer is
// still at work, so without this file each write that waits would count as failed.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <map>

namespace {

// 0 unless the descriptor is open for writing, as that of a lock's holder is.
ino_t file_written_by(int descriptor) {
  struct stat status {};
  if (::fstat(descriptor, &status) != 0) return 0;
  return (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ? 0 : status.st_ino;
}

}  // namespace

// There is one thread, so a request cannot wait. A lock ends when its descriptor is closed.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int flock(int descriptor, int operation) {
  static std::map<ino_t, int> holders;
  std::erase_if(holders,
                [](const auto& lock) { return file_written_by(lock.second) != lock.first; });
  struct stat status {};
  if (::fstat(descriptor, &status) != 0) return -1;
  if (holders.contains(status.st_ino)) {
    errno = EWOULDBLOCK;
    return -1;
  }
  if ((operation & LOCK_EX) != 0) holders[status.st_ino] = descriptor;
  return 0;
}
