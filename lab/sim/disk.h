// A log folder in memory. It knows how much of each file has been synced, so a power cut can take
// the rest. Creating, renaming, truncating and removing are durable at once.
#pragma once
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "lab/sim/loop.h"

namespace brokerlab::sim {

// What outlasts the process.
struct Drive {
  struct Contents {
    std::string bytes;
    std::size_t synced = 0;
  };
  std::map<std::string, std::shared_ptr<Contents>> files;  // By path.
  std::set<std::string> folders{""};

  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const;
  // Each file keeps what was synced, and some of the rest: it may end in the middle of a write.
  void lose_power(Dice& dice);
};

// One process's use of a drive. Background work that has not run when the process ends is lost.
class MemoryDisk : public Disk {
 public:
  MemoryDisk(Drive& drive, Loop& loop, Dice& dice, Latency latency)
      : drive_(drive), loop_(loop), dice_(dice), latency_(latency) {}

  // The disk fails after this many more changes. If that is in an append, a part of it is written.
  void fail_after(std::int64_t changes) { changes_left_ = changes; }

  [[nodiscard]] bool lock() override { return true; }
  [[nodiscard]] const std::optional<std::string>& failure() const override { return failure_; }
  void on_failure(std::function<void()> handler) override { on_failure_ = std::move(handler); }

  [[nodiscard]] std::unique_ptr<File> open(const std::string& path) override;
  [[nodiscard]] std::optional<std::string> read_file(const std::string& path) override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) override;
  void make_folder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;

  void replace_later(const std::string& path, std::string contents) override;
  void sync_later(std::vector<std::string> paths, std::function<void()> done) override;
  void finish_background_work() override;

 private:
  class OpenFile;

  [[nodiscard]] bool may_change();
  [[nodiscard]] bool has_folder_for(const std::string& path) const;
  void fail(const std::string& reason);
  void in_background(Task job);
  void run_next_job();

  Drive& drive_;
  Loop& loop_;
  Dice& dice_;
  Latency latency_;
  std::int64_t changes_left_ = INT64_MAX;
  std::optional<std::string> failure_;
  Task on_failure_ = [] {};
  std::deque<Task> jobs_;
};

}  // namespace brokerlab::sim
