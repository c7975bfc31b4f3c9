#include "lab/cluster/line_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "brokerd/base/text.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kReadLineBytesMax = std::size_t{1}
                                          << 20;  // A longer line is passed on in parts.

}  // namespace

LineReader::LineReader(std::string path, std::int64_t tail_bytes)
    : path_(std::move(path)), file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_.is_open()) return;
  position_ = std::max<std::int64_t>(::lseek(file_.get(), 0, SEEK_END) - tail_bytes, 0);
}

void LineReader::read(const OnLine& on_line) {
  struct stat named {};
  struct stat held {};
  const bool exists = ::stat(path_.c_str(), &named) == 0;
  if (file_.is_open() && ::fstat(file_.get(), &held) == 0) {
    if (held.st_size < position_) position_ = 0;
    drain(on_line);
  }
  if (!exists || named.st_ino == held.st_ino) return;
  file_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  position_ = 0;
  unfinished_.clear();
  drain(on_line);
}

void LineReader::drain(const OnLine& on_line) {
  std::array<char, 65536> block;
  for (ssize_t size = 0;
       (size = ::pread(file_.get(), block.data(), block.size(), position_)) > 0;) {
    position_ += size;
    unfinished_.append(block.data(), size);
    if (unfinished_.size() > kReadLineBytesMax) unfinished_ += '\n';
    const std::size_t last_end = unfinished_.rfind('\n');
    if (last_end == std::string::npos) continue;
    for (const auto line : split(std::string_view(unfinished_).substr(0, last_end), '\n')) {
      on_line(line);
    }
    unfinished_.erase(0, last_end + 1);
  }
}

}  // namespace brokerlab::lab
