// A segment's .index or .timeindex file: entries of a key and a 32-bit value, both rising. The
// newest entries, which followers and live consumers need, are held in memory and the rest are
// looked up in the file, so memory does not grow with the log.
#pragma once
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/seam/disk.h"

namespace brokerlab {

class SparseIndex {
 public:
  struct Entry {
    std::int64_t key = 0;
    std::int32_t value = 0;
    bool operator==(const Entry&) const = default;
  };

  // The file is not touched until it is needed.
  SparseIndex(Disk& disk, std::string path, std::int64_t key_bytes);

  [[nodiscard]] bool load();  // False if the file is not a whole number of entries.
  void write_out();

  void append(Entry entry);
  void clear() { truncate_from_value(INT32_MIN); }
  void truncate_from_value(std::int32_t value);  // Drops the entries with this value or more.

  [[nodiscard]] std::optional<Entry> last();
  [[nodiscard]] std::optional<Entry> floor(std::int64_t key);  // The last with at most this key.
  [[nodiscard]] std::deque<Entry> entries();
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  [[nodiscard]] std::int64_t size() const { return stored_ + std::ssize(recent_); }
  [[nodiscard]] Entry at(std::int64_t index);
  [[nodiscard]] Entry decode(const char* bytes) const;
  [[nodiscard]] std::int64_t count_while(const auto& holds);
  void store_oldest(std::size_t count);
  File& file();

  Disk& disk_;
  std::string path_;
  std::int64_t key_bytes_;
  std::int64_t entry_bytes_;
  std::unique_ptr<File> file_;
  std::int64_t stored_ = 0;    // Entries in the file.
  std::vector<Entry> recent_;  // Those that follow them.
};

}  // namespace brokerlab
