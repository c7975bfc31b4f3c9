// BrokerHeartbeat: in KRaft mode a broker renews its session, and asks to be unfenced or to stop.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct BrokerHeartbeatResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  bool is_caught_up = false;  // The broker has replayed its own registration.
  bool is_fenced = true;
  bool should_shut_down = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.is_caught_up);
    wire.field(self.is_fenced);
    wire.field(self.should_shut_down);
  }
};

struct BrokerHeartbeatRequest {
  static constexpr Api kApi{
      .key = ApiKey::kBrokerHeartbeat, .version_min = 0, .version_max = 2, .version_flexible = 0};
  using Response = BrokerHeartbeatResponse;

  BrokerId broker = kNoBroker;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  Offset metadata_offset = kNoOffset;  // That of the last record that the broker has replayed.
  bool wants_fence = false;
  bool wants_shut_down = false;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.broker_epoch);
    wire.field(self.metadata_offset);
    wire.field(self.wants_fence);
    wire.field(self.wants_shut_down);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
