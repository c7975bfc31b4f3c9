// WriteTxnMarkers: a transaction's coordinator has the leader of each partition in the transaction
// append a marker, which says whether the transaction is committed or aborted.
#pragma once
#include "brokerd/wire/group_offsets.h"

namespace brokerlab::wire {

inline constexpr std::int16_t kKraftWriteTxnMarkersVersion = 2;
inline constexpr std::int8_t kNewerTransactionVersion = 2;  // Of the feature transaction.version.

struct WriteTxnMarkersResponse {
  struct Marker {
    std::int64_t producer_id = -1;
    std::vector<Topic<PartitionOutcome>> topics;
    static void describe(auto& wire, auto& self) {
      wire.field(self.producer_id);
      wire.field(self.topics);
    }
  };
  std::vector<Marker> markers;
  static void describe(auto& wire, auto& self) { wire.field(self.markers); }
};

struct WriteTxnMarkersRequest {
  static constexpr Api kApi{
      .key = ApiKey::kWriteTxnMarkers, .version_min = 0, .version_max = 1, .version_flexible = 1};
  using Response = WriteTxnMarkersResponse;

  struct Marker {
    std::int64_t producer_id = -1;
    std::int16_t producer_epoch = -1;
    bool commit = false;
    std::vector<Topic<std::int32_t>> topics;
    std::int32_t coordinator_epoch = -1;  // The leader epoch of the coordinator's own partition.
    std::int8_t transaction_version = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.producer_id);
      wire.field(self.producer_epoch);
      wire.field(self.commit);
      wire.field(self.topics);
      wire.field(self.coordinator_epoch);
      if (wire.version() >= 2) wire.field(self.transaction_version);
    }
  };
  std::vector<Marker> markers;
  static void describe(auto& wire, auto& self) { wire.field(self.markers); }
};

}  // namespace brokerlab::wire
