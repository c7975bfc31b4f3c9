// DeleteRecords: asks a leader to move its log's start forward.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr Offset kUpToHighWatermark{-1};

struct DeleteRecordsResponse {
  struct Partition {
    std::int32_t index = 0;
    Offset low_watermark = kNoOffset;  // The lowest log start among the live replicas.
    Error error = Error::kNone;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.low_watermark);
      wire.field(self.error);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct DeleteRecordsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDeleteRecords, .version_min = 0, .version_max = 2, .version_flexible = 2};
  using Response = DeleteRecordsResponse;

  struct Partition {
    std::int32_t index = 0;
    Offset offset = kNoOffset;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.offset);
    }
  };
  std::vector<Topic<Partition>> topics;
  std::int32_t timeout_ms = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    wire.field(self.timeout_ms);
  }
};

}  // namespace brokerlab::wire
