// Writes that shared one fate, such as a loss. The type is the same for the lab's own clients and
// for clients from outside. No I/O.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

// All its writes have one client, one broker, one leader epoch and one acks setting.
struct WriteRange {
  std::int32_t partition = 0;
  // Both are absent if the offsets are not known, as for our own writes with acks=0. Records of
  // other clients may lie between them, so `count` may be less than their difference.
  std::optional<Offset> from;
  std::optional<Offset> to;          // One past the last offset.
  std::optional<LeaderEpoch> epoch;  // In which the records were written.
  BrokerId broker = kNoBroker;       // That acknowledged them. With acks=0, that they were sent to.
  std::string client;                // A user's text: the client id. For our own, kClientId.
  std::int16_t acks = -1;
  std::int64_t count = 0;
  bool is_exact = true;  // If not, `count` is a lower bound.
  // For our own writes, when the first was sent. For others, about when it was acknowledged.
  Instant first_written;
  Instant last_acknowledged;
  std::vector<RecordId> records;  // Empty for an outside client.
};

using EpochOfWrite = std::function<std::optional<LeaderEpoch>(const LedgerWrite&)>;

// `ids` must be sorted. The result is in the order of `sort_ranges`.
[[nodiscard]] std::vector<WriteRange> ranges_of_own_writes(const Ledger& ledger,
                                                           const std::vector<RecordId>& ids,
                                                           const EpochOfWrite& epoch_of);

// By partition, and then by the time of the first write.
void sort_ranges(std::vector<WriteRange>& ranges);

}  // namespace brokerlab::lab
