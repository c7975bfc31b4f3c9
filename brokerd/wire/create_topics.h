// CreateTopics: sent to the controller.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct CreateTopicsResponse {
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    std::int8_t source = -1;
    bool is_sensitive = false;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.value);
      wire.field(self.read_only);
      wire.field(self.source);
      wire.field(self.is_sensitive);
    }
  };
  struct Topic {
    std::string name;
    Uuid id;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    std::int32_t partition_count = -1;
    std::int16_t replication_factor = -1;
    std::vector<Config> configs;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      if (wire.version() >= 7) wire.field(self.id);
      wire.field(self.error);
      if (wire.version() >= 1) wire.field(self.error_message);
      if (wire.version() >= 5) wire.field(self.partition_count);
      if (wire.version() >= 5) wire.field(self.replication_factor);
      if (wire.version() >= 5) wire.field(self.configs);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;
  static void describe(auto& wire, auto& self) {
    if (wire.version() >= 2) wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct CreateTopicsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kCreateTopics, .version_min = 0, .version_max = 7, .version_flexible = 5};
  using Response = CreateTopicsResponse;

  struct Assignment {
    std::int32_t index = 0;
    BrokerList replicas;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.replicas);
    }
  };
  struct Config {
    std::string name;
    std::optional<std::string> value;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.value);
    }
  };
  struct Topic {
    std::string name;
    std::int32_t partition_count = -1;     // -1 for the default, or with assignments.
    std::int16_t replication_factor = -1;  // Likewise.
    std::vector<Assignment> assignments;
    std::vector<Config> configs;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.partition_count);
      wire.field(self.replication_factor);
      wire.field(self.assignments);
      wire.field(self.configs);
    }
  };
  std::vector<Topic> topics;
  std::int32_t timeout_ms = 60'000;
  bool validate_only = false;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.topics);
    wire.field(self.timeout_ms);
    if (wire.version() >= 1) wire.field(self.validate_only);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
