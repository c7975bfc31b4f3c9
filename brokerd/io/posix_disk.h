// A log folder on a real file system, behind the lab's disk faults. Reads and appends are plain
// blocking calls, since they use the page cache and not the disk.
#pragma once
#include <list>

#include "brokerd/io/disk_backlog.h"
#include "brokerd/io/disk_faults.h"
#include "brokerd/io/event_loop.h"
#include "brokerd/seam/disk.h"

namespace brokerlab::io {

class PosixDisk : public Disk {
 public:
  // Past this, the file that was used longest ago is closed, and opened again when it is needed.
  static constexpr std::size_t kOpenFilesMax = 256;

  PosixDisk(EventLoop& loop, DiskFaults& faults, std::string root, std::string ledger_path);

  [[nodiscard]] Volume volume() const override;
  bool lock() override;
  [[nodiscard]] const std::optional<std::string>& failure() const override { return failure_; }
  void on_failure(std::function<void()> handler) override { on_failure_ = std::move(handler); }
  void fail(const std::string& reason) override;

  std::unique_ptr<File> open(const std::string& path) override;
  std::optional<std::string> read_file(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  void make_folder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;

  void replace_later(const std::string& path, std::string contents) override;
  void sync_later(std::vector<std::string> paths, std::function<void()> done) override;
  void finish_background_work() override;

 private:
  class PosixFile;

  // Fails the disk unless `error` is 0. True while the disk has not failed.
  bool check(const std::string& path, int error);
  void work_in_background();
  void collect_results();
  [[nodiscard]] std::string full(const std::string& path) const { return root_ + '/' + path; }

  EventLoop& loop_;
  DiskFaults& faults_;
  std::string root_;
  DiskBacklog backlog_;
  std::list<PosixFile*> open_files_;  // The one used last is first.
  std::vector<std::function<void()>> callbacks_;
  bool working_ = false;
  bool more_work_ = false;
  std::optional<std::string> failure_;
  std::function<void()> on_failure_ = [] {};
  Timer failure_report_;
};

}  // namespace brokerlab::io
