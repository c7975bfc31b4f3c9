// The transactions that were aborted in one log. Their records stay in the log, and a fetch returns
// them like any others. A consumer that reads committed also gets entries of this index, and leaves
// the records out by itself. Kafka: TransactionIndex.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "brokerd/log/record_batch.h"

namespace brokerlab {

struct AbortedTransaction {
  std::int64_t producer_id = kNoProducerId;
  Offset first_offset{0};
  Offset marker_offset{0};
  Offset stable_offset{0};  // Each transaction that began below this had ended with that marker.
  static void describe(auto& wire, auto& self) {
    wire.field(self.producer_id);
    wire.field(self.first_offset);
    wire.field(self.marker_offset);
    wire.field(self.stable_offset);
  }
};

class AbortedIndex {
 public:
  void add(const AbortedTransaction& aborted);
  void remove_markers_in(Offset from, Offset to);
  // Those that begin before `to`, and whose marker is not before `from`.
  [[nodiscard]] std::vector<AbortedTransaction> overlapping(Offset from, Offset to) const;

  // The contents of its file, if they have changed since the last call.
  [[nodiscard]] std::optional<std::string> take_changed_text();
  [[nodiscard]] static std::optional<AbortedIndex> parse(std::string_view text);
  void mark_changed() { has_changed_ = true; }

 private:
  std::map<Offset, AbortedTransaction> by_marker_;
  bool has_changed_ = false;
};

}  // namespace brokerlab
