// DeleteTopics: sent to the controller.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct DeleteTopicsResponse {
  struct Topic {
    std::optional<std::string> name;
    Uuid id;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      if (wire.version() >= 6) wire.field(self.id);
      wire.field(self.error);
      if (wire.version() >= 5) wire.field(self.error_message);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 1) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct DeleteTopicsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDeleteTopics, .version_min = 0, .version_max = 6, .version_flexible = 4};
  using Response = DeleteTopicsResponse;

  struct Topic {
    std::optional<std::string> name;  // One or the other.
    Uuid id;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.id);
    }
  };
  std::vector<Topic> topics;
  std::vector<std::string> names;
  std::int32_t timeout_ms = 0;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 6) wire.field(self.topics);
    if (wire.version() <= 5) wire.field(self.names);
    wire.field(self.timeout_ms);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
