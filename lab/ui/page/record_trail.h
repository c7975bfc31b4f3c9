// What becomes of one record: the steps from its Produce to a consumer. All of them are in the tap
// of the broker that got the Produce, so their order is known.
#pragma once
#include <set>
#include <vector>

#include "lab/ui/page/message.h"

namespace brokerlab::lab {

class RecordTrail {
 public:
  // It follows the first record of that Produce request.
  RecordTrail(std::int64_t id, const DrawnMessage& produce);

  // Returns true if the message is a step of this record.
  bool take(const DrawnMessage& message);
  // After a change of leader, the same offset may be another record.
  void check_leader(const Snapshot& cluster);
  void note_gap();  // Some entries of the tap were missed.

  [[nodiscard]] bool is_answered() const { return is_answered_; }
  [[nodiscard]] bool waits() const { return !is_answered_ && ending_.empty(); }
  [[nodiscard]] Instant sent_at() const { return produce_.entry.time; }
  [[nodiscard]] Json json() const;

 private:
  [[nodiscard]] std::string sentence_for(const DrawnMessage& message);
  [[nodiscard]] std::string sentence_for_answer(const TraceEntry& reply);
  [[nodiscard]] std::string sentence_for_fetch(const TraceEntry& entry);
  [[nodiscard]] bool holds_record(const TraceEntry& entry) const;
  void end(std::string_view reason);

  std::int64_t id_;
  TraceLine produce_;
  Offset offset_ = kNoOffset;  // It is known from the append on.
  std::optional<LeaderEpoch> epoch_;
  std::set<BrokerId> sent_to_;
  std::set<BrokerId> confirmed_by_;
  bool is_answered_ = false;
  bool is_read_ = false;
  std::string ending_;  // Why the record is not followed any further.
  std::vector<DrawnMessage> steps_;
};

}  // namespace brokerlab::lab
