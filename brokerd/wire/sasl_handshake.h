// SaslHandshake: a client names the way in which it wants to log in. It is only ever refused.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct SaslHandshakeResponse {
  Error error = Error::kNone;
  std::vector<std::string> mechanisms;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.mechanisms);
  }
};

struct SaslHandshakeRequest {
  static constexpr Api kApi{.key = ApiKey::kSaslHandshake,
                            .version_min = 0,
                            .version_max = 1,
                            .version_flexible = INT16_MAX};
  using Response = SaslHandshakeResponse;
};

}  // namespace brokerlab::wire
