#include "brokerd/io/sync_ledger.h"

#include <filesystem>
#include <fstream>

#include "brokerd/base/text.h"
#include "brokerd/raft/log_format.h"

namespace brokerlab::io {
namespace {

constexpr const char* kLedgerHeading = "version 1";
constexpr std::size_t kOutdatedLinesMax = 10'000;  // With more, the ledger is written afresh.

}  // namespace

SyncLedger::SyncLedger(std::string path) : path_(std::move(path)) {
  std::ifstream file(path_);
  std::string line;
  if (!std::getline(file, line) || line != kLedgerHeading) return;
  bool is_sound = true;
  for (; std::getline(file, line); ++lines_) {
    const std::size_t blank = line.find(' ');
    const auto length = parse_integer(std::string_view(line).substr(0, blank));
    if (file.eof() || blank == std::string::npos || length.value_or(-1) < 0) {
      is_sound = false;
    } else {
      lengths_[line.substr(blank + 1)] = *length;
    }
  }
  if (!is_sound) lines_ = 0;  // It is written afresh: a line appended to a torn one would be lost.
  std::erase_if(lengths_, [](const auto& entry) { return entry.second == 0; });
}

std::int64_t SyncLedger::synced_length(const std::string& file) const {
  const auto entry = lengths_.find(file);
  return entry == lengths_.end() ? 0 : entry->second;
}

void SyncLedger::synced(const std::string& file, std::int64_t length) {
  if (length == synced_length(file)) return;
  lengths_[file] = length;
  if (length == 0) lengths_.erase(file);
  if (lines_ == 0 || lines_ > lengths_.size() + kOutdatedLinesMax) return rewrite();
  std::ofstream(path_, std::ios::app) << length << ' ' << file << '\n';
  ++lines_;
}

void SyncLedger::truncated(const std::string& file, std::int64_t length) {
  if (length < synced_length(file)) synced(file, length);
}

void SyncLedger::rewrite() {
  std::ofstream file(path_ + ".new");
  file << kLedgerHeading << '\n';
  for (const auto& [name, length] : lengths_) file << length << ' ' << name << '\n';
  file.close();
  if (file) std::rename((path_ + ".new").c_str(), path_.c_str());
  lines_ = lengths_.size();
}

std::int64_t lose_unsynced_data(const std::string& log_dir, const std::string& ledger_path) {
  namespace fs = std::filesystem;
  if (!fs::exists(log_dir)) return 0;
  const SyncLedger ledger(ledger_path);
  std::int64_t lost = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(log_dir)) {
    const fs::path& path = entry.path();
    const std::string kind = path.extension();
    if (kind != ".log" && kind != ".index" && kind != ".timeindex") continue;
    const auto size = static_cast<std::int64_t>(entry.file_size());
    const std::int64_t kept = ledger.synced_length(path.parent_path().filename() / path.filename());
    if (kept >= size) continue;
    fs::resize_file(path, kept);
    if (kind == ".log" && path.parent_path().filename() != raft::kLogFolder) lost += size - kept;
  }
  return lost;
}

}  // namespace brokerlab::io
