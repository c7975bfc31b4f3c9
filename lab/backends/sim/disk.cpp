#include "lab/backends/sim/disk.h"

#include <algorithm>
#include <cstring>

#include "brokerd/raft/log_format.h"

namespace brokerlab::sim {
namespace {

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

bool is_within(const std::string& path, const std::string& top) {
  return path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '/');
}

}  // namespace

std::vector<std::string> Drive::list(const std::string& folder) const {
  std::vector<std::string> names;
  const auto consider = [&](const std::string& path) {
    if (path.empty() || !path.starts_with(folder) || folder_of(path) != folder) return;
    names.push_back(path.substr(path.rfind('/') + 1));
  };
  for (const auto& [path, contents] : files) consider(path);
  for (const std::string& path : folders) consider(path);
  std::ranges::sort(names);
  return names;
}

std::int64_t Drive::lose_power(Dice* tearing) {
  std::int64_t lost = 0;
  for (const auto& [path, file] : files) {
    const std::size_t unsynced = file->bytes.size() - file->synced;
    if (unsynced == 0) continue;
    if (tearing != nullptr && !tearing->one_in(3)) file->synced += tearing->below(unsynced + 1);
    if (path.ends_with(".log") && !path.starts_with(raft::kLogFolder))
      lost += std::int64_t(file->bytes.size() - file->synced);
    file->bytes.resize(file->synced);
    on_change(path, "");
  }
  return lost;
}

void Drive::swap_contents(Drive& other) {
  files.swap(other.files);
  folders.swap(other.folders);
  for (const std::set<std::string>* changed : {&folders, &other.folders}) {
    for (const std::string& folder : *changed) {
      on_change(folder, "");
      other.on_change(folder, "");
    }
  }
}

class MemoryDisk::OpenFile : public File {
 public:
  OpenFile(MemoryDisk& disk, std::string path, std::shared_ptr<Drive::Contents> contents)
      : disk_(disk), path_(std::move(path)), contents_(std::move(contents)) {}

  [[nodiscard]] std::int64_t size() const override { return std::ssize(contents_->bytes); }

  [[nodiscard]] Bytes read(std::int64_t position, std::int64_t size_max) override {
    if (disk_.failure_ || position >= size()) return {};
    return Bytes::copy_of(std::string_view(contents_->bytes).substr(position, size_max));
  }

  void append(std::string_view bytes) override {
    bytes = bytes.substr(0, disk_.bytes_allowed(bytes.size()));
    disk_.stall_if_slow();
    disk_.before_change(contents_);
    contents_->bytes += bytes;
    if (!bytes.empty()) disk_.drive_.on_change(path_, bytes);
  }

  void truncate(std::int64_t size) override {
    if (!disk_.may_change()) return;
    disk_.before_change(contents_);
    contents_->bytes.resize(size);
    contents_->synced = std::min(contents_->synced, contents_->bytes.size());
    disk_.drive_.on_change(path_, "");
  }

  void sync() override {
    if (disk_.may_change()) contents_->synced = contents_->bytes.size();
  }

 private:
  MemoryDisk& disk_;
  std::string path_;
  std::shared_ptr<Drive::Contents> contents_;
};

std::unique_ptr<File> MemoryDisk::open(const std::string& path) {
  const auto found = drive_.files.find(path);
  if (found != drive_.files.end()) return std::make_unique<OpenFile>(*this, path, found->second);
  const auto contents = std::make_shared<Drive::Contents>();
  if (!has_folder_for(path)) fail("there is no folder for " + path);
  if (may_change()) drive_.files[path] = contents;
  return std::make_unique<OpenFile>(*this, path, contents);
}

std::optional<std::string> MemoryDisk::read_file(const std::string& path) {
  const auto found = drive_.files.find(path);
  if (failure_ || found == drive_.files.end()) return std::nullopt;
  return found->second->bytes;
}

std::vector<std::string> MemoryDisk::list(const std::string& folder) {
  return failure_ ? std::vector<std::string>{} : drive_.list(folder);
}

void MemoryDisk::make_folder(const std::string& path) {
  if (may_change()) drive_.folders.insert(path);
}

void MemoryDisk::rename(const std::string& from, const std::string& to) {
  if (!may_change()) return;
  if (!drive_.files.contains(from) && !drive_.folders.contains(from)) {
    return fail("there is no " + from);
  }
  if (drive_.folders.erase(from) > 0) drive_.folders.insert(to);
  for (const auto& [path, contents] : std::map(drive_.files)) {
    if (!is_within(path, from)) continue;
    drive_.files.erase(path);
    drive_.files[to + path.substr(from.size())] = contents;
  }
  drive_.on_change(from, "");
  drive_.on_change(to, "");
}

void MemoryDisk::remove(const std::string& path) {
  if (!may_change()) return;
  drive_.folders.erase(path);
  std::erase_if(drive_.files, [&](const auto& file) { return is_within(file.first, path); });
  drive_.on_change(path, "");
}

void MemoryDisk::replace_later(const std::string& path, std::string contents) {
  in_background([this, path, contents = std::move(contents)] {
    if (!has_folder_for(path) || bytes_allowed(contents.size()) < contents.size()) return;
    drive_.files[path] =
        std::make_shared<Drive::Contents>(Drive::Contents{contents, contents.size()});
  });
}

void MemoryDisk::sync_later(std::vector<std::string> paths, std::function<void()> done) {
  in_background([this, paths = std::move(paths), done = std::move(done)] {
    for (const std::string& path : paths) {
      if (drive_.files.contains(path)) open(path)->sync();
    }
    if (!failure_) loop_.after(Duration::zero(), done);
  });
}

void MemoryDisk::finish_background_work() {
  while (!jobs_.empty()) run_next_job();
}

// A process that has ended still runs its destructors here, which must leave no trace.
bool MemoryDisk::may_change() {
  loop_.take_step();
  const int error = loop_.has_ended() ? EIO : conditions_.faults.read_failure(raw(self_)).error;
  if (error != 0) fail(std::strerror(error));
  return !failure_;
}

// A write is torn if the disk fails or the process crashes in the middle of it.
std::size_t MemoryDisk::bytes_allowed(std::size_t wanted) {
  if (failure_ || loop_.has_ended()) return 0;
  if (!may_change()) return loop_.has_ended() ? conditions_.dice.below(wanted + 1) : 0;
  auto allowed = static_cast<std::int64_t>(wanted);
  for (shm::Fault& fault : conditions_.faults.faults) {
    const shm::FaultKind& kind = shm::kind_of(fault);
    if (!kind.is_of_disk() || fault.subject != raw(self_)) continue;
    const std::int64_t before = std::min(std::int64_t(wanted), fault.after_bytes);
    fault.after_bytes -= before;
    if (before == std::int64_t(wanted) || kind.write_error == 0) continue;
    allowed = std::min(allowed, before);
    fail(std::strerror(kind.write_error));
  }
  return allowed;
}

void MemoryDisk::stall_if_slow() {
  using enum shm::Fault::Kind;
  if (failure_ || loop_.has_ended() || !is_in_force(kDiskSlow)) return;
  if (!loop_.is_stalled()) before_stall_ = {drive_};
  loop_.stall(Duration{conditions_.faults.find(kDiskSlow, raw(self_))->delay_ns});
}

void MemoryDisk::before_change(const std::shared_ptr<Drive::Contents>& file) {
  if (loop_.is_stalled()) before_stall_.changed.try_emplace(file, *file);
}

void MemoryDisk::undo_stalled_work() {
  if (!loop_.is_stalled()) return;
  for (const auto& [file, before] : before_stall_.changed) *file = before;
  drive_.swap_contents(before_stall_.drive);
}

bool MemoryDisk::is_in_force(shm::Fault::Kind kind) const {
  const shm::Fault* fault = conditions_.faults.find(kind, raw(self_));
  return fault != nullptr && fault->after_bytes == 0;
}

bool MemoryDisk::has_folder_for(const std::string& path) const {
  return drive_.folders.contains(folder_of(path));
}

void MemoryDisk::fail(const std::string& reason) {
  if (failure_) return;
  failure_ = reason;
  loop_.after(Duration::zero(), [this] { on_failure_(); });
}

void MemoryDisk::in_background(Task job) {
  jobs_.push_back(std::move(job));
  loop_.after(conditions_.delay(), [this] { run_next_job(); });
}

void MemoryDisk::run_next_job() {
  if (jobs_.empty()) return;
  const Task job = std::move(jobs_.front());
  jobs_.pop_front();
  job();
}

}  // namespace brokerlab::sim
