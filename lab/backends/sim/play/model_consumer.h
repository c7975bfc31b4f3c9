// Reads a topic, either alone from the start, or in a group from the group's committed offsets.
#pragma once
#include "brokerd/net/closing_order.h"
#include "lab/backends/sim/play/model_client.h"
#include "lab/backends/sim/play/model_member.h"

namespace brokerlab::sim {

class ModelConsumer {
 public:
  using OnRecord = std::function<void(std::int32_t partition, const Record&)>;

  // In a group, the group's leader assigns `partitions` to the members.
  ModelConsumer(ClientRun& run, const std::set<std::int32_t>& partitions, OnRecord on_record);
  ~ModelConsumer();

  // It has its partitions, and has reached the high watermark of each.
  [[nodiscard]] bool is_at_end() const;
  [[nodiscard]] bool is_joining() const { return member_ && !member_->has_share(); }
  [[nodiscard]] std::set<std::int32_t> unfinished()
      const;  // The partitions that are not at their end.
  [[nodiscard]] Offset position(std::int32_t partition) const;
  [[nodiscard]] std::int64_t records_read() const { return records_read_; }
  // Stops reading. In a group it then commits and leaves.
  void close();
  [[nodiscard]] bool is_closed() const { return !member_ || member_->has_left(); }

 private:
  class Reader;

  void read_from(const Positions& positions);

  ClientRun& run_;
  OnRecord on_record_;
  Positions positions_;  // Only for the partitions that are assigned to it.
  ClosingList<std::unique_ptr<Reader>> readers_;
  std::int64_t records_read_ = 0;
  std::optional<ModelMember> member_;
};

}  // namespace brokerlab::sim
