// ControlledShutdown: a broker that is about to stop asks the controller to move its leaderships.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct ControlledShutdownResponse {
  struct Partition {
    std::string topic;
    std::int32_t index = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.topic);
      wire.field(self.index);
    }
  };
  Error error = Error::kNone;
  std::vector<Partition> remaining;  // Those that no other replica can take.
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.remaining);
  }
};

struct ControlledShutdownRequest {
  static constexpr Api kApi{.key = ApiKey::kControlledShutdown,
                            .version_min = 3,
                            .version_max = 3,
                            .version_flexible = 3};
  using Response = ControlledShutdownResponse;

  BrokerId broker = kNoBroker;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.broker_epoch);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
