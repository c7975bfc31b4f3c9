#include "brokerd/io/posix_disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

namespace brokerlab::io {
namespace {

int errno_unless(bool succeeded) { return succeeded ? 0 : errno; }

}  // namespace

class PosixDisk::PosixFile : public File {
 public:
  PosixFile(PosixDisk& disk, std::string path, int flags) : disk_(disk), path_(std::move(path)) {
    if (!is_usable(disk.faults_.read_error(), flags)) return;
    size_ = ::lseek(descriptor_, 0, SEEK_END);
    disk.backlog_.note_size(path_, size_);  // It may be a new file under an old name.
  }
  ~PosixFile() override { close(); }

  [[nodiscard]] std::int64_t size() const override { return size_; }

  Bytes read(std::int64_t position, std::int64_t size_max) override {
    const std::int64_t wanted = std::min(size_max, size_ - position);
    if (wanted <= 0 || !is_usable(disk_.faults_.read_error())) return {};
    Bytes bytes(wanted);
    for (std::int64_t got = 0; got < wanted;) {
      const ssize_t more = ::pread(descriptor_, bytes.data() + got, wanted - got, position + got);
      // A file that has shrunk under the broker counts as an I/O error.
      if (!disk_.check(path_, more == 0 ? EIO : errno_unless(more > 0))) return {};
      got += more;
    }
    return bytes;
  }

  void append(std::string_view bytes) override {
    if (bytes.empty() || !is_usable(0)) return;
    const auto [allowed, error] = disk_.faults_.on_append(std::ssize(bytes));
    if (!disk_.check(path_, write_fully(descriptor_, bytes.substr(0, allowed), size_))) return;
    if (disk_.check(path_, error)) size_ += allowed;
  }

  void truncate(std::int64_t size) override {
    if (size >= size_ || !is_usable(disk_.faults_.read_error())) return;
    if (disk_.check(path_, disk_.backlog_.truncate(path_, descriptor_, size))) size_ = size;
  }

  void sync() override {
    if (disk_.check(path_, disk_.faults_.read_error()))
      disk_.check(path_, disk_.backlog_.sync(path_));
  }

 private:
  bool is_usable(int injected_error, int flags = 0) {
    if (!disk_.check(path_, injected_error)) return false;
    std::list<PosixFile*>& open_files = disk_.open_files_;
    if (descriptor_ >= 0) {
      open_files.splice(open_files.begin(), open_files, place_);
      return true;
    }
    if (open_files.size() >= kOpenFilesMax) open_files.back()->close();
    descriptor_ = ::open(disk_.full(path_).c_str(), O_RDWR | O_CLOEXEC | flags, 0600);
    if (!disk_.check(path_, errno_unless(descriptor_ >= 0))) return false;
    place_ = open_files.insert(open_files.begin(), this);
    return true;
  }

  void close() {
    if (descriptor_ < 0) return;
    ::close(std::exchange(descriptor_, -1));
    disk_.open_files_.erase(place_);
  }

  PosixDisk& disk_;
  std::string path_;
  std::int64_t size_ = 0;
  int descriptor_ = -1;
  std::list<PosixFile*>::iterator place_;
};

PosixDisk::PosixDisk(EventLoop& loop, DiskFaults& faults, std::string root, std::string ledger_path)
    : loop_(loop),
      faults_(faults),
      root_(std::move(root)),
      backlog_(root_, std::move(ledger_path)),
      failure_report_(loop) {}

Disk::Volume PosixDisk::volume() const {
  std::error_code error;  // The sizes are then -1.
  const std::filesystem::space_info space = std::filesystem::space(root_, error);
  return {root_, static_cast<std::int64_t>(space.capacity),
          static_cast<std::int64_t>(space.available)};
}

// The same kind of lock as Java's, held until the process ends.
bool PosixDisk::lock() {
  std::error_code error;
  std::filesystem::create_directories(root_, error);
  const int descriptor = ::open(full(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (!check(".lock", errno_unless(descriptor >= 0))) return true;  // The failure will stop it.
  struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return ::fcntl(descriptor, F_SETLK, &whole_file) == 0;
}

std::unique_ptr<File> PosixDisk::open(const std::string& path) {
  return std::make_unique<PosixFile>(*this, path, O_CREAT);
}

std::optional<std::string> PosixDisk::read_file(const std::string& path) {
  if (::access(full(path).c_str(), F_OK) != 0) return std::nullopt;
  PosixFile file(*this, path, 0);
  const Bytes bytes = file.read(0, file.size());
  if (failure_) return std::nullopt;
  return std::string(bytes.view());
}

std::vector<std::string> PosixDisk::list(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(full(folder), error)) {
    names.push_back(entry.path().filename());
  }
  if (!check(folder, error.value())) return {};
  std::ranges::sort(names);
  return names;
}

void PosixDisk::make_folder(const std::string& path) {
  if (check(path, faults_.write_error()))
    check(path, errno_unless(::mkdir(full(path).c_str(), 0700) == 0));
}

void PosixDisk::rename(const std::string& from, const std::string& to) {
  if (!check(from, faults_.read_error())) return;
  check(from, errno_unless(std::rename(full(from).c_str(), full(to).c_str()) == 0));
}

void PosixDisk::remove(const std::string& path) {
  if (!check(path, faults_.read_error())) return;
  std::error_code error;
  std::filesystem::remove_all(full(path), error);
  backlog_.note_size(path, 0);
  check(path, error.value());
}

void PosixDisk::replace_later(const std::string& path, std::string contents) {
  if (!check(path, faults_.write_error())) return;
  backlog_.add_replacement(path, std::move(contents));
  work_in_background();
}

void PosixDisk::sync_later(std::vector<std::string> paths, std::function<void()> done) {
  if (failure_) return;
  backlog_.add_sync(std::move(paths), std::move(done));
  work_in_background();
}

void PosixDisk::finish_background_work() {
  backlog_.work_off();
  collect_results();
}

bool PosixDisk::check(const std::string& path, int error) {
  if (error != 0) fail(path + ": " + std::generic_category().message(error));
  return !failure_;
}

void PosixDisk::fail(const std::string& reason) {
  if (failure_) return;
  failure_ = reason;
  failure_report_.start(Duration::zero(), [this] { on_failure_(); });
}

void PosixDisk::work_in_background() {
  more_work_ = std::exchange(working_, true);
  if (more_work_) return;
  loop_.run_in_background([this] { backlog_.work_off(); },
                          [this] {
                            working_ = false;
                            if (more_work_) work_in_background();
                            collect_results();
                            for (const auto& callback : std::exchange(callbacks_, {})) callback();
                          });
}

void PosixDisk::collect_results() {
  DiskBacklog::Results results = backlog_.take_results();
  if (results.failure) fail(*results.failure);
  for (auto& callback : results.callbacks) callbacks_.push_back(std::move(callback));
}

}  // namespace brokerlab::io
