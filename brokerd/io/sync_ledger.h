// How much of each segment file a broker has synced, kept in a file so that it outlives the
// process. It lets the lab take from a dead broker what a power cut would have taken.
//
// The format is a line "version 1", then lines "LENGTH PATH". The last line for a path counts.
#pragma once
#include <cstdint>
#include <map>
#include <string>

namespace brokerlab::io {

class SyncLedger {
 public:
  explicit SyncLedger(std::string path);

  // Files are named by their path in the log folder.
  [[nodiscard]] std::int64_t synced_length(const std::string& file) const;
  void synced(const std::string& file, std::int64_t length);
  void truncated(const std::string& file, std::int64_t length);

 private:
  void rewrite();

  std::string path_;
  std::map<std::string, std::int64_t> lengths_;
  std::size_t lines_ = 0;
};

// Cuts each segment and index file under `log_dir` back to its synced length. The broker must be
// dead. Returns how many bytes of record batches that cost.
std::int64_t lose_unsynced_data(const std::string& log_dir, const std::string& ledger_path);

}  // namespace brokerlab::io
