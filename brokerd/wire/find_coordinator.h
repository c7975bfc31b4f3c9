// FindCoordinator: asks any broker which broker coordinates a group or a transactional id.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

enum class CoordinatorType : std::int8_t { kGroup = 0, kTransaction = 1 };

struct FindCoordinatorResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> error_message;
  BrokerId broker = kNoBroker;
  Endpoint endpoint{"", -1};
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.error);
    if (wire.version() >= 1) wire.field(self.error_message);
    wire.field(self.broker);
    wire.field(self.endpoint.host);
    wire.field(self.endpoint.port);
  }
};

struct FindCoordinatorRequest {
  static constexpr Api kApi{
      .key = ApiKey::kFindCoordinator, .version_min = 0, .version_max = 3, .version_flexible = 3};
  using Response = FindCoordinatorResponse;

  std::string key;
  CoordinatorType type = CoordinatorType::kGroup;
  static void describe(auto& wire, auto& self) {
    wire.field(self.key);
    if (wire.version() >= 1) wire.field(self.type);
  }
};

}  // namespace brokerlab::wire
