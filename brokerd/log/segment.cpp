#include "brokerd/log/segment.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"

namespace brokerlab {
namespace {

constexpr std::size_t kOffsetDigits = 20;
constexpr std::int64_t kWalkWindowBytes = 4096 + kBatchHeaderBytes;  // One usual index interval.

}  // namespace

std::string offset_file_name(Offset offset, std::string_view suffix) {
  return fmt::format("{:0{}}{}", raw(offset), kOffsetDigits, suffix);
}

std::optional<Offset> parse_offset_file_name(std::string_view name, std::string_view suffix) {
  if (name.size() != kOffsetDigits + suffix.size() || !name.ends_with(suffix)) return std::nullopt;
  const auto number = parse_integer(name.substr(0, kOffsetDigits));
  if (!number || *number < 0) return std::nullopt;
  return Offset{*number};
}

Segment::Segment(Disk& disk, const std::string& folder, Offset base,
                 std::int64_t index_interval_bytes)
    : path_(folder + '/' + offset_file_name(base, ".log")),
      file_(disk.open(path_)),
      offsets_(disk, folder + '/' + offset_file_name(base, ".index"), sizeof(std::int32_t)),
      times_(disk, folder + '/' + offset_file_name(base, ".timeindex"), sizeof(std::int64_t)),
      index_interval_bytes_(index_interval_bytes),
      base_(base),
      end_(base) {}

bool Segment::load() {
  size_ = file_->size();
  if (!offsets_.load() || !times_.load()) return false;
  const auto first = parse_batch_header(file_->read(0, kBatchHeaderBytes).view());
  if (first) first_timestamp_ = first->max_timestamp;
  // With no index, every read would walk from the start of the file.
  const bool index_missing = size_ > 0 && !offsets_.last() && !times_.last();
  if (index_missing || !find_end()) return false;
  // Retention goes by this time, and would delete the segment unread.
  const auto newest = header_from(base_ + newest_.value);
  return newest_.key == kNoTimestamp || (newest && newest->max_timestamp == newest_.key);
}

void Segment::write_indexes() {
  index_newest_time();
  offsets_.write_out();
  times_.write_out();
}

void Segment::append(const BatchHeader& header, std::string_view batch) {
  file_->append(batch);
  if (file_->size() == size_ + header.size) index_batch(header);  // Or else the disk has failed.
}

void Segment::truncate_to(Offset offset) {
  size_ = position_of(offset);
  file_->truncate(size_);
  offsets_.truncate_from_value(static_cast<std::int32_t>(size_));
  times_.truncate_from_value(relative(std::clamp(offset, base_, end_)));
  static_cast<void>(find_end());
}

std::int64_t Segment::position_of(Offset offset) {
  if (offset >= end_) return size_;
  const auto nearest = offsets_.floor(offset - base_);
  return walk(nearest ? nearest->value : 0,
              [&](const BatchHeader& header) { return header.last_offset() < offset; });
}

Bytes Segment::read(std::int64_t from, std::int64_t to, std::int64_t bytes_max, bool at_least_one) {
  const std::int64_t wanted = std::max<std::int64_t>(bytes_max, kBatchHeaderBytes);
  if (from >= to || (wanted > bytes_max && !at_least_one)) return {};
  const Bytes bytes = file_->read(from, std::min(to - from, wanted));
  std::int64_t whole = 0;
  while (const auto header = parse_batch_header(bytes.view().substr(whole))) {
    if (whole + header->size <= std::ssize(bytes)) {
      whole += header->size;
    } else if (whole == 0 && at_least_one && header->size <= to - from) {
      return file_->read(from, header->size);
    } else {
      break;
    }
  }
  return bytes.slice(0, whole);
}

Bytes Segment::find_time(std::int64_t timestamp, Offset from) {
  if (max_timestamp() < timestamp) return {};
  // Up to that entry's offset, every record is older than the time that is sought.
  const auto older = times_.floor(timestamp - 1);
  if (older) from = std::max(from, base_ + older->value);
  const std::int64_t position = walk(position_of(from), [&](const BatchHeader& header) {
    return header.max_timestamp < timestamp;
  });
  return read(position, size_, 0, true);
}

std::optional<BatchHeader> Segment::header_from(Offset offset) {
  const std::int64_t position = offset <= base_ ? 0 : position_of(offset);
  if (position < 0) return std::nullopt;  // The index is damaged.
  return parse_batch_header(file_->read(position, kBatchHeaderBytes).view());
}

void Segment::for_each_header(Offset from, const BatchVisitor& visit) {
  walk(position_of(from), [&](const BatchHeader& header) {
    visit(header);
    return true;
  });
}

std::vector<std::string> Segment::paths() const { return {path_, offsets_.path(), times_.path()}; }

std::int64_t Segment::walk(std::int64_t position,
                           const std::function<bool(const BatchHeader&)>& go_on) {
  Bytes window;
  std::int64_t window_start = position;
  while (position >= 0 && position < size_) {
    if (position + std::int64_t{kBatchHeaderBytes} > window_start + std::ssize(window)) {
      window = file_->read(position, kWalkWindowBytes);
      window_start = position;
    }
    const auto header = parse_batch_header(window.view().substr(position - window_start));
    if (!header || position + header->size > size_ || !go_on(*header)) return position;
    position += header->size;
  }
  return size_;
}

// Learns the end offset and the newest time from the tail that the indexes do not cover.
bool Segment::find_end() {
  const auto last = offsets_.last();
  if (last && (last->value < 0 || last->value >= size_)) return false;
  const std::int64_t start = last ? last->value : 0;
  end_ = base_;
  newest_ = times_.last().value_or(SparseIndex::Entry{kNoTimestamp, 0});
  unindexed_bytes_ = size_ - start;
  return size_ == walk(start, [&](const BatchHeader& header) {
           note_batch(header);
           return true;
         });
}

void Segment::note_batch(const BatchHeader& header) {
  end_ = header.end_offset();
  if (header.max_timestamp > newest_.key) {
    newest_ = {header.max_timestamp, relative(header.last_offset())};
  }
}

void Segment::index_batch(const BatchHeader& header) {
  note_batch(header);
  if (size_ == 0) first_timestamp_ = header.max_timestamp;
  if (unindexed_bytes_ > index_interval_bytes_) {
    offsets_.append({relative(header.last_offset()), static_cast<std::int32_t>(size_)});
    index_newest_time();
    unindexed_bytes_ = 0;
  }
  size_ += header.size;
  unindexed_bytes_ += header.size;
}

void Segment::index_newest_time() {
  const auto last = times_.last();
  if (newest_.key > (last ? last->key : kNoTimestamp)) times_.append(newest_);
}

std::int32_t Segment::relative(Offset offset) const {
  return static_cast<std::int32_t>(offset - base_);
}

}  // namespace brokerlab
