// InitProducerId: an idempotent producer asks any broker for an id, and a transactional one asks
// its coordinator. AllocateProducerIds: that broker asks the controller for a block of them.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct InitProducerIdResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.producer_id);
    wire.field(self.producer_epoch);
  }
};

struct InitProducerIdRequest {
  static constexpr Api kApi{
      .key = ApiKey::kInitProducerId, .version_min = 0, .version_max = 5, .version_flexible = 2};
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id;
  std::int32_t transaction_timeout_ms = 0;
  std::int64_t producer_id = -1;
  std::int16_t producer_epoch = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.transactional_id);
    wire.field(self.transaction_timeout_ms);
    if (wire.version() >= 3) wire.field(self.producer_id);
    if (wire.version() >= 3) wire.field(self.producer_epoch);
  }
};

struct AllocateProducerIdsResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::int64_t first = 0;
  std::int32_t count = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.first);
    wire.field(self.count);
  }
};

struct AllocateProducerIdsRequest {
  static constexpr Api kApi{.key = ApiKey::kAllocateProducerIds,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = AllocateProducerIdsResponse;

  BrokerId broker = kNoBroker;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.broker_epoch);
  }
};

}  // namespace brokerlab::wire
