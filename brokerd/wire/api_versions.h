// ApiVersions: a client's first question, to learn which requests the broker understands.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

// The levels of a feature, such as metadata.version, that a node can work with.
struct SupportedFeature {
  std::string name;
  std::int16_t level_min = 0;
  std::int16_t level_max = 0;
  bool operator==(const SupportedFeature&) const = default;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.level_min);
    wire.field(self.level_max);
  }
};

struct ApiVersionsResponse {
  struct FinalizedFeature {
    std::string name;
    std::int16_t level_max = 0;
    std::int16_t level_min = 0;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.level_max);
      wire.field(self.level_min);
    }
  };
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
  std::optional<std::vector<SupportedFeature>> supported_features;  // These three only with KRaft.
  std::optional<Offset> finalized_features_epoch;
  std::optional<std::vector<FinalizedFeature>> finalized_features;
  static void describe(auto& wire, auto& self) {
    wire.field(self.error);
    wire.field(self.apis);
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.tagged(0, self.supported_features);
    wire.tagged(1, self.finalized_features_epoch);
    wire.tagged(2, self.finalized_features);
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
