#include "brokerd/io/disk_backlog.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "shm/descriptor.h"

namespace brokerlab::io {

int write_fully(int descriptor, std::string_view bytes, std::int64_t position) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor, bytes.data(), bytes.size(), position);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return errno;
    bytes.remove_prefix(written);
    position += written;
  }
  return 0;
}

DiskBacklog::DiskBacklog(std::string root, std::string ledger_path)
    : root_(std::move(root)), ledger_(std::move(ledger_path)) {}

void DiskBacklog::add_replacement(const std::string& path, std::string contents) {
  const std::lock_guard lock(state_);
  if (replacements_.insert_or_assign(path, std::move(contents)).second)
    jobs_.push_back({{path}, true});
}

void DiskBacklog::add_sync(std::vector<std::string> paths, std::function<void()> done) {
  const std::lock_guard lock(state_);
  jobs_.push_back({std::move(paths), false, std::move(done)});
}

void DiskBacklog::work_off() {
  const std::lock_guard working(worker_);
  std::unique_lock lock(state_);
  while (!jobs_.empty() && !results_.failure) {
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    for (const std::string& path : job.paths) {
      const std::string contents = job.is_replacement ? replacements_.extract(path).mapped() : "";
      lock.unlock();
      const int error = job.is_replacement ? replace(path, contents) : sync(path);
      lock.lock();
      if (error == 0 || error == ENOENT) continue;
      results_.failure = path + ": " + std::generic_category().message(error);
    }
    if (job.done && !results_.failure) results_.callbacks.push_back(std::move(job.done));
  }
}

DiskBacklog::Results DiskBacklog::take_results() {
  const std::lock_guard lock(state_);
  return {std::exchange(results_.callbacks, {}), results_.failure};
}

int DiskBacklog::sync(const std::string& path) {
  const Descriptor file(::open((root_ + '/' + path).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return errno;
  const std::int64_t size_before = ::lseek(file.get(), 0, SEEK_END);
  const int error = ::fsync(file.get()) == 0 ? 0 : errno;
  const std::lock_guard lock(state_);
  // The loop may have appended to the file meanwhile, or truncated it.
  const std::int64_t size = std::min<std::int64_t>(size_before, ::lseek(file.get(), 0, SEEK_END));
  const bool is_segment_file = path.find('/') != std::string::npos;
  if (error == 0 && is_segment_file) ledger_.synced(path, size);
  return error;
}

int DiskBacklog::truncate(const std::string& path, int descriptor, std::int64_t size) {
  const std::lock_guard lock(state_);
  ledger_.truncated(path, size);
  return ::ftruncate(descriptor, size) == 0 ? 0 : errno;
}

void DiskBacklog::note_size(const std::string& path, std::int64_t size) {
  const std::lock_guard lock(state_);
  ledger_.truncated(path, size);
}

int DiskBacklog::replace(const std::string& path, const std::string& contents) const {
  const std::string target = root_ + '/' + path;
  const std::string temporary = target + ".tmp";
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file.is_open()) return errno;
  int error = write_fully(file.get(), contents, 0);
  if (error == 0 && ::fdatasync(file.get()) != 0) error = errno;
  if (error == 0 && std::rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  return error;
}

}  // namespace brokerlab::io
