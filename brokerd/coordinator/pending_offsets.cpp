#include "brokerd/coordinator/pending_offsets.h"

namespace brokerlab {

void PendingOffsets::add(std::int64_t producer_id, const TopicPartition& id, Pending pending) {
  latest_serial_ = pending.serial;
  by_producer_[producer_id][id] = std::move(pending);
}

PendingOffsets::OfProducer PendingOffsets::end_transaction(std::int64_t producer_id, bool commit) {
  auto ended = by_producer_.extract(producer_id);
  if (!ended || !commit) return {};
  for (const auto& [id, pending] : ended.mapped()) drop_earlier(id, pending.serial);
  return std::move(ended.mapped());
}

std::size_t PendingOffsets::drop_earlier(const TopicPartition& id, Serial serial) {
  std::size_t count = 0;
  for (auto& [producer_id, offsets] : by_producer_) {
    const auto found = offsets.find(id);
    if (found != offsets.end() && found->second.serial < serial) count += offsets.erase(id);
  }
  std::erase_if(by_producer_, [](const auto& entry) { return entry.second.empty(); });
  return count;
}

bool PendingOffsets::contains(const TopicPartition& id) const {
  return std::ranges::any_of(by_producer_,
                             [&](const auto& entry) { return entry.second.contains(id); });
}

std::set<TopicPartition> PendingOffsets::partitions() const {
  std::set<TopicPartition> all;
  for (const auto& [producer_id, offsets] : by_producer_) {
    for (const auto& [id, pending] : offsets) all.insert(id);
  }
  return all;
}

}  // namespace brokerlab
