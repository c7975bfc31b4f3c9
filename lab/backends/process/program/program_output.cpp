#include "lab/backends/process/program/program_output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <span>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kPipeBytes = std::size_t{64} << 10;
constexpr int kOutputPollMilliseconds = 50;
constexpr std::size_t kShownLineBytesMax = 1000;

}  // namespace

ProgramOutput::ProgramOutput(Descriptor pipe) : pipe_(std::move(pipe)) {
  ::fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  reader_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      pollfd source{pipe_.get(), POLLIN, 0};
      ::poll(&source, 1, kOutputPollMilliseconds);
      const std::scoped_lock lock(mutex_);
      if (is_blocked_ || !read_some()) return;
    }
  });
}

bool ProgramOutput::read_some() {
  std::array<char, kPipeBytes> block;
  const ssize_t size = ::read(pipe_.get(), block.data(), block.size());
  if (size <= 0) return size < 0 && (errno == EAGAIN || errno == EINTR);
  text_.append(block.data(), size);
  // Text is dropped in large pieces, so that the rest is seldom moved.
  if (text_.size() > 2 * kOutputBytesKept) {
    const std::size_t dropped = text_.size() - kOutputBytesKept;
    text_.erase(0, dropped);
    has_lost_lines_ = has_lost_lines_ || dropped > taken_;
    taken_ -= std::min(taken_, dropped);
  }
  return true;
}

std::string ProgramOutput::end(std::size_t bytes_max) const {
  const std::scoped_lock lock(mutex_);
  return text_.substr(text_.size() - std::min(text_.size(), bytes_max));
}

bool ProgramOutput::contains(std::string_view text) const {
  const std::scoped_lock lock(mutex_);
  return text_.find(text) != std::string::npos;
}

std::vector<std::string> ProgramOutput::take_lines() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> lines;
  while (taken_ < text_.size()) {
    const std::size_t line_end = std::min(text_.find('\n', taken_), text_.size());
    if (line_end == text_.size() && !is_finished_) break;
    lines.push_back(text_.substr(taken_, line_end - taken_));
    taken_ = std::min(line_end + 1, text_.size());
  }
  return lines;
}

bool ProgramOutput::has_lost_lines() const {
  const std::scoped_lock lock(mutex_);
  return has_lost_lines_;
}

// The pipe is filled with zero bytes, which `finish` removes again.
void ProgramOutput::block() {
  const std::scoped_lock lock(mutex_);
  is_blocked_ = true;
  const std::string path = "/proc/self/fd/" + std::to_string(pipe_.get());
  const Descriptor writer(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (!writer.is_open()) throw_system_error("write", path);
  const std::array<char, PIPE_BUF> zeros{};
  for (const std::size_t size : {zeros.size(), std::size_t{1}}) {
    while (::write(writer.get(), zeros.data(), size) > 0) {
    }
  }
}

void ProgramOutput::finish() {
  reader_ = std::jthread();
  const std::scoped_lock lock(mutex_);
  // A program can enlarge its pipe up to this size.
  for (std::size_t bytes = 0; bytes < kOutputBytesKept && read_some();) bytes += kPipeBytes;
  if (is_blocked_)
    text_.erase(std::remove(text_.begin() + std::ptrdiff_t(taken_), text_.end(), '\0'),
                text_.end());
  is_finished_ = true;
}

std::string last_lines(std::string_view output, std::size_t count, std::string_view indent) {
  if (output.ends_with('\n')) output.remove_suffix(1);
  if (output.empty()) return "";
  const std::vector<std::string_view> lines = split(output, '\n');
  std::vector<std::string> shown;
  for (std::string_view line : std::span(lines).last(std::min(count, lines.size()))) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string start(line.substr(0, kShownLineBytesMax));
    std::ranges::replace(start, '\t', ' ');
    shown.push_back(std::string(indent) + printable(start) +
                    (line.size() > start.size() ? "..." : ""));
  }
  return join(shown, "\n");
}

}  // namespace brokerlab::lab
