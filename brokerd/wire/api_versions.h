// ApiVersions: a client's first question, to learn which requests the broker understands.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct ApiVersionsResponse {
  struct Range {
    ApiKey key = ApiKey::kApiVersions;
    std::int16_t version_min = 0;
    std::int16_t version_max = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.key);
      wire.field(self.version_min);
      wire.field(self.version_max);
    }
  };
  Error error = Error::kNone;
  std::vector<Range> apis;
  std::int32_t throttle_time_ms = 0;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.apis);
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
  }
};

struct ApiVersionsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kApiVersions, .version_min = 0, .version_max = 4, .version_flexible = 3};
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 3) wire.field(self.client_software_name);
    if (wire.version() >= 3) wire.field(self.client_software_version);
  }
};

}  // namespace brokerlab::wire
