// DescribeConfigs, AlterConfigs and IncrementalAlterConfigs: the settings of topics and brokers. A
// broker's name is its id, or empty for the default of all brokers.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

enum class ResourceType : std::int8_t { kTopic = 2, kBroker = 4 };
enum class ConfigOperation : std::int8_t { kSet, kDelete, kAppend, kSubtract };
// Where a value comes from. The lowest number wins.
enum class ConfigSource : std::int8_t {
  kTopic = 1,
  kDynamicBroker,
  kDynamicDefault,
  kStatic,
  kDefault
};

struct DescribeConfigsResponse {
  struct Synonym {
    std::string name;
    std::optional<std::string> value;
    ConfigSource source = ConfigSource::kDefault;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.value);
      wire.field(self.source);
    }
  };
  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    bool is_default = false;  // Kafka 3.9 never sets it.
    ConfigSource source = ConfigSource::kDefault;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    std::int8_t type = 0;
    std::optional<std::string> documentation;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.value);
      wire.field(self.read_only);
      if (wire.version() <= 0) wire.field(self.is_default);
      if (wire.version() >= 1) wire.field(self.source);
      wire.field(self.is_sensitive);
      if (wire.version() >= 1) wire.field(self.synonyms);
      if (wire.version() >= 3) wire.field(self.type);
      if (wire.version() >= 3) wire.field(self.documentation);
    }
  };
  struct Result {
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    ResourceType type = ResourceType::kTopic;
    std::string name;
    std::vector<Config> configs;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.error_message);
      wire.field(self.type);
      wire.field(self.name);
      wire.field(self.configs);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Result> results;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.results);
  }
};

struct DescribeConfigsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeConfigs, .version_min = 0, .version_max = 4, .version_flexible = 4};
  using Response = DescribeConfigsResponse;

  struct Resource {
    ResourceType type = ResourceType::kTopic;
    std::string name;
    std::optional<std::vector<std::string>> keys;  // Null means all.
    static void describe(auto& wire, auto& self) {
      wire.field(self.type);
      wire.field(self.name);
      wire.field(self.keys);
    }
  };
  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.resources);
    if (wire.version() >= 1) wire.field(self.include_synonyms);
    if (wire.version() >= 3) wire.field(self.include_documentation);
  }
};

struct AlterConfigsResponse {
  struct Result {
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    ResourceType type = ResourceType::kTopic;
    std::string name;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.error_message);
      wire.field(self.type);
      wire.field(self.name);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Result> results;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.results);
  }
};

// Replaces all of a resource's overrides.
struct AlterConfigsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kAlterConfigs, .version_min = 0, .version_max = 2, .version_flexible = 2};
  using Response = AlterConfigsResponse;

  struct Config {
    std::string name;
    std::optional<std::string> value;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.value);
    }
  };
  struct Resource {
    ResourceType type = ResourceType::kTopic;
    std::string name;
    std::vector<Config> configs;
    static void describe(auto& wire, auto& self) {
      wire.field(self.type);
      wire.field(self.name);
      wire.field(self.configs);
    }
  };
  std::vector<Resource> resources;
  bool validate_only = false;
  static void describe(auto& wire, auto& self) {
    wire.field(self.resources);
    wire.field(self.validate_only);
  }
};

using IncrementalAlterConfigsResponse = AlterConfigsResponse;

struct IncrementalAlterConfigsRequest {
  static constexpr Api kApi{.key = ApiKey::kIncrementalAlterConfigs,
                            .version_min = 0,
                            .version_max = 1,
                            .version_flexible = 1};
  using Response = IncrementalAlterConfigsResponse;

  struct Config {
    std::string name;
    ConfigOperation operation = ConfigOperation::kSet;
    std::optional<std::string> value;
    static void describe(auto& wire, auto& self) {
      wire.field(self.name);
      wire.field(self.operation);
      wire.field(self.value);
    }
  };
  struct Resource {
    ResourceType type = ResourceType::kTopic;
    std::string name;
    std::vector<Config> configs;
    static void describe(auto& wire, auto& self) {
      wire.field(self.type);
      wire.field(self.name);
      wire.field(self.configs);
    }
  };
  std::vector<Resource> resources;
  bool validate_only = false;
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.resources);
    wire.field(self.validate_only);
    wire.tagged(kCauseTag, self.cause);
  }
};

}  // namespace brokerlab::wire
