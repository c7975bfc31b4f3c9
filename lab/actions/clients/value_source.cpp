#include "lab/actions/clients/value_source.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "brokerd/base/unicode.h"
#include "lab/cluster/files.h"
#include "lab/command/types.h"

namespace brokerlab::lab {

ValueSource::ValueSource(std::vector<std::string> values, std::int64_t count,
                         std::int64_t first_number)
    : values_(std::move(values)), count_(count), first_number_(first_number) {}

std::optional<std::string> ValueSource::next(Duration wait) {
  if (taken_ < count_) {
    const std::int64_t index = taken_++;
    return values_.empty() ? std::to_string(first_number_ + index)
                           : values_[index % values_.size()];
  }
  do {
    if (auto line = next_line()) return line;
  } while (input_ >= 0 && read_more(wait));
  return std::nullopt;
}

bool ValueSource::exhausted() const {
  return taken_ >= count_ && input_ < 0 && line_start_ == buffer_.size();
}

std::optional<std::string> ValueSource::next_line() {
  for (std::size_t end = 0; (end = buffer_.find('\n', line_start_)) != std::string::npos;) {
    std::string line = buffer_.substr(line_start_, end - line_start_);
    line_start_ = end + 1;
    if (taken_++ == 0) {
      if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
        throw BadUsage("The input is in UTF-16. Save it as UTF-8.");
      }
      line = std::string(without_byte_order_mark(line));
    }
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) return line;
  }
  return std::nullopt;
}

bool ValueSource::read_more(Duration wait) {
  buffer_.erase(0, std::exchange(line_start_, 0));
  if (buffer_.size() > kLineBytesMax) {
    throw Refused(
        fmt::format(
            "Line {} is longer than {}, which is too long for a record (MESSAGE_TOO_LARGE).",
            taken_ + 1, format_size(kLineBytesMax)),
        {"MESSAGE_TOO_LARGE"});
  }
  pollfd entry{.fd = input_, .events = POLLIN};
  if (::poll(&entry, 1, static_cast<int>(wait / Milliseconds(1))) <= 0) return false;
  std::array<char, 65536> block;
  const ssize_t size = ::read(input_, block.data(), block.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return false;
  if (size < 0) throw_system_error("read", "standard input");
  buffer_.append(block.data(), size);
  if (size == 0) {
    buffer_ += '\n';  // The last line may lack a line end.
    input_ = -1;
  }
  return true;
}

}  // namespace brokerlab::lab
