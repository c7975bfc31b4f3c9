// A log folder in memory. It knows how much of each file has been synced, so a power cut can take
// the rest. Creating, renaming, truncating and removing are durable at once.
#pragma once
#include <deque>
#include <map>
#include <memory>
#include <set>

#include "lab/backends/sim/conditions.h"
#include "lab/backends/sim/loop.h"

namespace brokerlab::sim {

// The files of a broker, which remain when its process ends.
struct Drive {
  struct Contents {
    std::string bytes;
    std::size_t synced = 0;
  };
  std::map<std::string, std::shared_ptr<Contents>> files;  // By path.
  std::set<std::string> folders{""};
  // It is called at each change to a file or folder. `appended` is empty unless the change was only
  // an append.
  std::function<void(const std::string& path, std::string_view appended)> on_change =
      [](const std::string&, std::string_view) {};

  [[nodiscard]] std::vector<std::string> list(const std::string& folder) const;
  // Each file keeps what was synced. If `tearing` is given, a file may keep some of the rest too,
  // and so end in the middle of a write. Returns how many bytes of records are lost.
  std::int64_t lose_power(Dice* tearing);
  void swap_contents(Drive& other);
};

// One process's use of a drive. Background work that has not run when the process ends is lost.
class MemoryDisk : public Disk {
 public:
  MemoryDisk(Drive& drive, Loop& loop, Conditions& conditions, BrokerId self)
      : drive_(drive), loop_(loop), conditions_(conditions), self_(self) {}

  [[nodiscard]] bool lock() override { return true; }
  [[nodiscard]] const std::optional<std::string>& failure() const override { return failure_; }
  void on_failure(std::function<void()> handler) override { on_failure_ = std::move(handler); }
  void fail(const std::string& reason) override;

  [[nodiscard]] std::unique_ptr<File> open(const std::string& path) override;
  [[nodiscard]] std::optional<std::string> read_file(const std::string& path) override;
  [[nodiscard]] std::vector<std::string> list(const std::string& folder) override;
  void make_folder(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& path) override;

  void replace_later(const std::string& path, std::string contents) override;
  void sync_later(std::vector<std::string> paths, std::function<void()> done) override;
  void finish_background_work() override;

  // For a process that ends during a slow write. That write then counts as never made.
  void undo_stalled_work();

 private:
  class OpenFile;
  struct Undo {
    Drive drive;
    std::map<std::shared_ptr<Drive::Contents>, Drive::Contents> changed;
  };

  void stall_if_slow();
  void before_change(const std::shared_ptr<Drive::Contents>& file);
  [[nodiscard]] bool may_change();
  [[nodiscard]] std::size_t bytes_allowed(std::size_t wanted);
  [[nodiscard]] bool is_in_force(shm::Fault::Kind kind) const;
  [[nodiscard]] bool has_folder_for(const std::string& path) const;
  void in_background(Task job);
  void run_next_job();

  Drive& drive_;
  Loop& loop_;
  Conditions& conditions_;
  BrokerId self_;
  std::optional<std::string> failure_;
  Task on_failure_ = [] {};
  std::deque<Task> jobs_;
  Undo before_stall_;
};

}  // namespace brokerlab::sim
