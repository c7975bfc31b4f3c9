// Finding damage in a segment. A batch's checksum leaves out its offset and its leader epoch, so
// those two are compared with those of the batches next to it: both only ever rise.
#include <fmt/core.h>

#include <utility>

#include "brokerd/log/segment.h"

namespace brokerlab {
namespace {

constexpr std::int64_t kCheckWindowBytes = std::int64_t{1} << 20;

}  // namespace

std::optional<std::string> Segment::find_damage(const LeaderEpochCache& epochs) {
  // Each index entry is checked at the batch that it points to.
  std::deque<SparseIndex::Entry> offsets = offsets_.entries();
  std::deque<SparseIndex::Entry> times = times_.entries();
  const auto strike_off = [](auto& entries, SparseIndex::Entry entry) {
    if (!entries.empty() && entries.front() == entry) entries.pop_front();
  };
  Offset end = base_;
  LeaderEpoch epoch_before = kNoLeaderEpoch;
  std::int32_t position = 0;
  const std::int64_t sound = walk_intact([&](const BatchHeader& header) {
    const auto epoch = epochs.epoch_at(header.last_offset());  // None below the log's start.
    if (!can_follow(end, header) || (epoch && epoch != header.leader_epoch)) return false;
    if (header.leader_epoch < std::exchange(epoch_before, header.leader_epoch)) return false;
    strike_off(offsets, {relative(header.last_offset()), position});
    strike_off(times, {header.max_timestamp, relative(header.last_offset())});
    end = header.end_offset();
    position = static_cast<std::int32_t>(position + header.size);
    return true;
  });
  if (sound < size_) return fmt::format("{} is damaged near byte {}", path_, sound);
  if (!offsets.empty()) return offsets_.path() + " is damaged";
  if (!times.empty()) return times_.path() + " is damaged";
  return std::nullopt;
}

std::int64_t Segment::recover(LeaderEpoch epoch_before, const Witness& witness,
                              const BatchVisitor& visit) {
  for (SparseIndex* index : {&offsets_, &times_}) {
    static_cast<void>(index->load());
    index->clear();
  }
  end_ = base_;
  size_ = unindexed_bytes_ = 0;
  newest_ = {kNoTimestamp, 0};

  // An offset or an epoch that has become too high shows only in the next batch, so each waits.
  std::optional<BatchHeader> waiting;
  bool is_contradicted = false;
  const auto keep_waiting_batch = [&] {
    index_batch(*waiting);
    visit(*waiting);
    epoch_before = waiting->leader_epoch;
  };
  walk_intact([&](const BatchHeader& header) {
    is_contradicted = !can_follow(waiting ? waiting->end_offset() : base_, header) ||
                      header.leader_epoch < (waiting ? waiting->leader_epoch : epoch_before);
    if (is_contradicted) return false;
    if (waiting) keep_waiting_batch();
    waiting = header;
    return true;
  });
  if (waiting) {
    const bool skips_offsets = waiting->base_offset > end_;
    const bool is_beyond_doubt = !skips_offsets && waiting->leader_epoch == epoch_before;
    if (is_beyond_doubt || (!is_contradicted && witness(*waiting, skips_offsets))) {
      keep_waiting_batch();
    }
  }
  const std::int64_t found = file_->size();
  file_->truncate(size_);
  return found - size_;
}

std::int64_t Segment::walk_intact(const std::function<bool(const BatchHeader&)>& go_on) {
  std::int64_t position = 0;
  for (std::int64_t before = -1; position > before;) {
    before = position;
    const Bytes window = read(position, file_->size(), kCheckWindowBytes, true);
    while (const auto header = parse_intact_batch(window.view().substr(position - before))) {
      if (!go_on(*header)) return position;
      position += header->size;
    }
  }
  return position;
}

bool Segment::can_follow(Offset end, const BatchHeader& header) const {
  return header.base_offset >= end && header.last_offset_delta >= 0 &&
         header.last_offset() - base_ <= INT32_MAX;
}

}  // namespace brokerlab
