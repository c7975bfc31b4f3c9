// ElectLeaders: an operator asks the controller for a preferred or an unclean election.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

enum class ElectionType : std::int8_t { kPreferred = 0, kUnclean = 1 };

struct ElectLeadersResponse {
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.error_message);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    if (wire.version() >= 1) wire.field(self.error);
    wire.field(self.topics);
  }
};

struct ElectLeadersRequest {
  static constexpr Api kApi{
      .key = ApiKey::kElectLeaders, .version_min = 0, .version_max = 2, .version_flexible = 2};
  using Response = ElectLeadersResponse;

  ElectionType type = ElectionType::kPreferred;
  std::optional<std::vector<Topic<std::int32_t>>> topics;  // Null means all.
  std::int32_t timeout_ms = 60'000;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.type);
    wire.field(self.topics);
    wire.field(self.timeout_ms);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
