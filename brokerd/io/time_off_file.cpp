#include "brokerd/io/time_off_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "brokerd/base/text.h"
#include "shm/files.h"

namespace brokerlab::io {
namespace {

// The file begins with these words and a time of fixed width, which is overwritten in place.
constexpr std::string_view kTimeOffHead = "version 1\nlast seen ";
constexpr std::size_t kTimeDigits = 19;
constexpr std::size_t kTimeOffHeadBytes = kTimeOffHead.size() + kTimeDigits + 1;

// A shorter silence of all running brokers may be only a busy machine.
constexpr std::int64_t kSleepMinMs = 3 * TimeOffFile::kLookIntervalMs;

std::string read_at(const Descriptor& file, std::int64_t position, std::size_t size) {
  std::string text(size, '\0');
  text.resize(std::max<ssize_t>(::pread(file.get(), text.data(), size, position), 0));
  return text;
}

bool write_at(const Descriptor& file, std::int64_t position, std::string_view text) {
  return ::pwrite(file.get(), text.data(), text.size(), position) == std::ssize(text);
}

bool append_and_sync(const std::string& path, std::string_view text) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_DSYNC | O_CLOEXEC));
  return file.is_open() && ::write(file.get(), text.data(), text.size()) == std::ssize(text);
}

std::string head_with(std::int64_t time_ms) {
  return fmt::format("{}{:0{}}\n", kTimeOffHead, time_ms, kTimeDigits);
}

}  // namespace

TimeOffFile::TimeOffFile(const LabFolder& lab, std::int64_t now_ms)
    : path_(lab.time_off()), read_to_(kTimeOffHeadBytes) {
  // Before the file is opened: a broker writes its time into the file before its first event.
  const bool has_run_before = !shm::names_in(lab.events(), "broker-").empty();
  file_ = Descriptor(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file_.is_open()) {
    throw std::system_error(errno, std::generic_category(), "cannot open " + path_);
  }
  const std::string head = read_at(file_, 0, kTimeOffHead.size());
  if (head.starts_with("version ") && !head.starts_with("version 1\n")) {
    throw std::runtime_error(path_ +
                             " is of a later version. Use the Brokerlab that made the lab.");
  }
  if (!read_last_seen()) {
    // A lab that ran without this file may have been off at any time, so all of its past counts.
    (void)write_at(file_, 0, head_with(has_run_before ? 0 : now_ms));
  }
  catch_up(has_run_before ? 0 : now_ms, now_ms, is_used_by_another_broker() ? kSleepMinMs : 0);
  flock in_use{.l_type = F_RDLCK};
  ::fcntl(file_.get(), F_OFD_SETLK, &in_use);
}

// Every broker holds a read lock. Nobody takes the write lock, so a paused broker stalls no other.
bool TimeOffFile::is_used_by_another_broker() const {
  flock wanted{.l_type = F_WRLCK};
  return ::fcntl(file_.get(), F_OFD_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK;
}

const TimeOff& TimeOffFile::look(std::int64_t now_ms) {
  if (now_ms < looked_at_ms_ || now_ms - looked_at_ms_ >= kLookIntervalMs / 2) {
    catch_up(looked_at_ms_, now_ms, kSleepMinMs);
  }
  return time_off_;
}

void TimeOffFile::catch_up(std::int64_t ran_until_ms, std::int64_t now_ms,
                           std::int64_t gap_min_ms) {
  // In this order: a broker that has written a new time has already written the gap before it.
  ran_until_ms = std::max(ran_until_ms, read_last_seen().value_or(0));
  read_new_lines();
  const auto& stretches = time_off_.stretches();
  std::string line;
  if (now_ms - ran_until_ms > gap_min_ms) {
    line = fmt::format("{} {} off", ran_until_ms, now_ms);
  } else if (!stretches.empty() && stretches.back().to_ms - now_ms > kSleepMinMs) {
    line = fmt::format("{} {} back", stretches.back().to_ms, now_ms);
  }
  if (!line.empty()) {
    apply(line);
    unsaved_ += line + '\n';
  }
  looked_at_ms_ = now_ms;
  save(now_ms);
}

std::optional<std::int64_t> TimeOffFile::read_last_seen() const {
  const std::string head = read_at(file_, 0, kTimeOffHeadBytes);
  if (head.size() < kTimeOffHeadBytes || !head.starts_with(kTimeOffHead)) return std::nullopt;
  const auto time_ms = parse_integer(head.substr(kTimeOffHead.size(), kTimeDigits));
  return time_ms >= 0 ? time_ms : std::nullopt;
}

void TimeOffFile::read_new_lines() {
  struct stat status {};
  if (::fstat(file_.get(), &status) != 0 || status.st_size <= read_to_) return;
  std::string text = read_at(file_, read_to_, status.st_size - read_to_);
  text.resize(text.rfind('\n') + 1);  // The rest is still being written, or was cut short.
  read_to_ += std::ssize(text);
  for (const std::string_view line : split(text, '\n')) apply(line);
}

// The word comes last, so that a line which was cut short means nothing.
void TimeOffFile::apply(std::string_view line) {
  const auto words = split(trim(line), ' ');
  if (words.size() != 3) return;
  const std::int64_t from_ms = parse_integer(words[0]).value_or(-1);
  const std::int64_t to_ms = parse_integer(words[1]).value_or(-1);
  if (from_ms < 0 || to_ms < 0) return;
  if (words[2] == "off") time_off_.add({from_ms, to_ms});
  if (words[2] == "back") time_off_.forget_after(to_ms);
}

// The gap must be on the disk before the new time is, or a crash of the host could forget it.
void TimeOffFile::save(std::int64_t now_ms) {
  if (!unsaved_.empty() && !append_and_sync(path_, '\n' + unsaved_)) return;
  unsaved_.clear();
  (void)write_at(file_, 0, head_with(now_ms));
}

}  // namespace brokerlab::io
