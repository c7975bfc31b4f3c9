#include "lab/explain/audit/log_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/log/checkpoint.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kSegmentDigits = 20;
constexpr std::int64_t kReadAheadBytes = std::int64_t{256} << 10;

std::int64_t size_of_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_size : 0;
}

}  // namespace

LogCursor::LogCursor(const std::string& log_dir, const TopicPartition& partition, Markers markers)
    : markers_(markers) {
  if (log_dir.empty()) return;  // Of a broker that was assigned replicas, but never started.
  const std::string folder = log_dir + "/" + to_string(partition) + "/";
  for (const std::string& name : list_folder(folder)) {
    if (name.size() != kSegmentDigits + 4 || !name.ends_with(".log")) continue;
    const auto base_offset = parse_integer(name.substr(0, kSegmentDigits));
    if (!base_offset) continue;
    if (segments_.empty()) start_ = end_ = Offset{*base_offset};
    segments_.push_back(folder + name);
  }
  std::ranges::reverse(segments_);
  advance();
}

void LogCursor::advance() {
  record_ = reader_ ? reader_->next() : nullptr;
  while (record_ == nullptr && next_batch()) {
    if (header_.is_control() && markers_ == Markers::kSkip) continue;
    record_ = reader_.emplace(header_, batch_).next();
  }
}

bool LogCursor::next_batch() {
  reader_.reset();
  while (buffered(1).empty()) {
    if (!next_segment()) return false;
  }
  auto header = parse_batch_header(buffered(kBatchHeaderBytes));
  // A damaged length must not make us read a whole segment into memory.
  const std::int64_t bytes_left = std::ssize(buffer_) - std::int64_t(used_) + unread_bytes_;
  if (header && header->size <= bytes_left && header->base_offset >= end_) {
    batch_ = buffered(header->size).substr(0, header->size);
    header = parse_intact_batch(batch_);
  } else {
    header.reset();
  }
  if (!header) {
    give_up_the_rest();
    return false;
  }
  header_ = *header;
  used_ += batch_.size();
  end_ = header_.end_offset();
  return true;
}

bool LogCursor::next_segment() {
  if (segments_.empty()) return false;
  path_ = std::move(segments_.back());
  segments_.pop_back();
  file_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  // Retention or a truncation may have deleted it since we listed the folder.
  if (!file_.is_open() && errno != ENOENT) throw_system_error("read", path_);
  struct stat status {};
  unread_bytes_ = file_.is_open() && ::fstat(file_.get(), &status) == 0 ? status.st_size : 0;
  return true;
}

// The bytes from where we stand: `wanted` or more, unless the segment ends first.
std::string_view LogCursor::buffered(std::int64_t wanted) {
  while (std::ssize(buffer_) - std::int64_t(used_) < wanted && unread_bytes_ > 0) {
    buffer_.erase(0, std::exchange(used_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + std::min(unread_bytes_, std::max(wanted, kReadAheadBytes)));
    const ssize_t size = ::read(file_.get(), buffer_.data() + kept, buffer_.size() - kept);
    if (size < 0) throw_system_error("read", path_);
    buffer_.resize(kept + size);
    unread_bytes_ = size == 0 ? 0 : unread_bytes_ - size;
  }
  return std::string_view(buffer_).substr(used_);
}

void LogCursor::give_up_the_rest() {
  torn_bytes_ = std::ssize(buffer_) - std::int64_t(used_) + unread_bytes_;
  for (const std::string& path : std::exchange(segments_, {})) torn_bytes_ += size_of_file(path);
  used_ = buffer_.size();
  unread_bytes_ = 0;
}

std::optional<Offset> saved_high_watermark(const std::string& log_dir,
                                           const TopicPartition& partition) {
  const std::optional<PartitionOffsets> offsets =
      parse_offsets(read_file(log_dir + "/replication-offset-checkpoint").value_or(""));
  if (!offsets || !offsets->contains(partition)) return std::nullopt;
  return offsets->at(partition);
}

}  // namespace brokerlab::lab
