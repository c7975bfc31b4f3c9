// Produce: a client appends one record batch to each of some partitions.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

inline constexpr std::int16_t kAcksAll = -1;

struct ProduceResponse {
  struct RecordError {
    std::int32_t batch_index = 0;
    std::optional<std::string> message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.batch_index);
      wire.field(self.message);
    }
  };
  struct CurrentLeader {
    BrokerId id = kNoBroker;
    LeaderEpoch epoch = kNoLeaderEpoch;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.epoch);
    }
  };
  struct Address {
    BrokerId id = kNoBroker;
    Endpoint endpoint;
    std::optional<std::string> rack;
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.endpoint.host);
      wire.field(self.endpoint.port);
      wire.field(self.rack);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    Offset base_offset = kNoOffset;
    std::int64_t log_append_time_ms = -1;
    Offset log_start = kNoOffset;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    std::optional<CurrentLeader> current_leader;  // It saves the client a Metadata request.
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.base_offset);
      if (wire.version() >= 2) wire.field(self.log_append_time_ms);
      if (wire.version() >= 5) wire.field(self.log_start);
      if (wire.version() >= 8) wire.field(self.record_errors);
      if (wire.version() >= 8) wire.field(self.error_message);
      if (wire.version() >= 10) wire.tagged(0, self.current_leader);
    }
  };
  std::vector<Topic<Partition>> topics;
  std::int32_t throttle_time_ms = 0;
  std::optional<std::vector<Address>> leaders;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    if (wire.version() >= 10) wire.tagged(0, self.leaders);
  }
};

// Versions 0 to 2 carry the old message formats. librdkafka does not compress for a broker that
// lacks them.
struct ProduceRequest {
  static constexpr Api kApi{
      .key = ApiKey::kProduce, .version_min = 0, .version_max = 9, .version_flexible = 9};
  using Response = ProduceResponse;

  struct Partition {
    std::int32_t index = 0;
    Bytes records;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.records);
    }
  };
  std::optional<std::string> transactional_id;
  std::int16_t acks = kAcksAll;
  std::int32_t timeout_ms = 0;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.transactional_id);
    wire.field(self.acks);
    wire.field(self.timeout_ms);
    wire.field(self.topics);
  }
};

}  // namespace brokerlab::wire
