// The disk work that waits for a sync, and so runs off the loop: one job at a time, in order.
#pragma once
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/io/sync_ledger.h"

namespace brokerlab::io {

// Every function may be called from any thread.
class DiskBacklog {
 public:
  struct Results {
    std::vector<std::function<void()>> callbacks;
    std::optional<std::string> failure;
  };

  DiskBacklog(std::string root, std::string ledger_path);

  // New contents take the place of any that still wait for the same file, which bounds the backlog.
  void add_replacement(const std::string& path, std::string contents);
  void add_sync(std::vector<std::string> paths, std::function<void()> done);

  void work_off();  // Returns when nothing is left, whoever did the work.
  [[nodiscard]] Results take_results();

  // These two keep the ledger, and return an errno or 0.
  [[nodiscard]] int sync(const std::string& path);
  [[nodiscard]] int truncate(const std::string& path, int descriptor, std::int64_t size);
  void note_size(const std::string& path, std::int64_t size);

 private:
  struct Job {
    std::vector<std::string> paths;
    bool is_replacement = false;
    std::function<void()> done;
  };

  [[nodiscard]] int replace(const std::string& path, const std::string& contents) const;

  const std::string root_;
  std::mutex worker_;  // Held for as long as jobs are being done.
  std::mutex state_;   // Guards all below.
  std::deque<Job> jobs_;
  std::map<std::string, std::string> replacements_;
  Results results_;
  SyncLedger ledger_;
};

// Returns an errno or 0.
[[nodiscard]] int write_fully(int descriptor, std::string_view bytes, std::int64_t position);

}  // namespace brokerlab::io
