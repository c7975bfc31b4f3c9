// A broker's log folder. Paths are relative to it.
//
// In Kafka one I/O error fails the whole folder, so there is no error to handle call by call: after
// the first, failure() names it, writes do nothing and reads find nothing. Whoever is about to
// promise something, such as a reply to a producer, asks failure() first.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "brokerd/base/bytes.h"

namespace brokerlab {

// Writes reach the page cache: they survive the process's death, but not a power cut.
class File {
 public:
  virtual ~File() = default;
  [[nodiscard]] virtual std::int64_t size() const = 0;
  [[nodiscard]] virtual Bytes read(std::int64_t position, std::int64_t size_max) = 0;
  virtual void append(std::string_view bytes) = 0;
  virtual void truncate(std::int64_t size) = 0;
  virtual void sync() = 0;  // Blocks until the bytes would survive a power cut.
};

class Disk {
 public:
  virtual ~Disk() = default;

  struct Volume {
    std::string path;
    std::int64_t total_bytes = -1;  // Or unknown.
    std::int64_t usable_bytes = -1;
  };
  [[nodiscard]] virtual Volume volume() const { return {}; }

  // Makes the folder if need be, and keeps other processes out. False if another has it.
  [[nodiscard]] virtual bool lock() = 0;
  [[nodiscard]] virtual const std::optional<std::string>& failure() const = 0;
  // Called once, after the task in which the first error happened.
  virtual void on_failure(std::function<void()> handler) = 0;
  virtual void fail(const std::string& reason) = 0;  // For a caller that finds damaged data.

  [[nodiscard]] virtual std::unique_ptr<File> open(const std::string& path) = 0;  // Or create.
  [[nodiscard]] virtual std::optional<std::string> read_file(const std::string& path) = 0;
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& folder) = 0;  // Sorted.
  virtual void make_folder(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& path) = 0;  // A file, or a folder with all in it.

  // These two run in the background, one after the other in the order of the calls. A file whose
  // folder has gone meanwhile is skipped. A replaced file is synced, and is never half new.
  virtual void replace_later(const std::string& path, std::string contents) = 0;
  virtual void sync_later(std::vector<std::string> paths, std::function<void()> done) = 0;
  virtual void finish_background_work() = 0;  // Blocks. Callbacks still come later.
};

}  // namespace brokerlab
