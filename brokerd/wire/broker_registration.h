// BrokerRegistration and UnregisterBroker: in KRaft mode a broker joins the cluster, or an operator
// removes it for good.
#pragma once
#include "brokerd/wire/api_versions.h"
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct RegisteredListener {
  std::string name;
  std::string host;
  std::uint16_t port = 0;
  std::int16_t security_protocol = 0;  // 0 is plaintext.
  bool operator==(const RegisteredListener&) const = default;
  static void describe(auto& wire, auto& self) {
    wire.field(self.name);
    wire.field(self.host);
    wire.field(self.port);
    wire.field(self.security_protocol);
  }
};

struct BrokerRegistrationResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  BrokerEpoch broker_epoch = kNoBrokerEpoch;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.broker_epoch);
  }
};

struct BrokerRegistrationRequest {
  static constexpr Api kApi{.key = ApiKey::kBrokerRegistration,
                            .version_min = 0,
                            .version_max = 4,
                            .version_flexible = 0};
  using Response = BrokerRegistrationResponse;

  BrokerId broker = kNoBroker;
  std::string cluster_id;
  Uuid incarnation;  // Each start of the broker draws a new one.
  std::vector<RegisteredListener> listeners;
  std::vector<SupportedFeature> features;
  std::optional<std::string> rack;
  bool is_migrating = false;  // From ZooKeeper, which Kafka 4 no longer allows.
  std::vector<Uuid> directories;
  BrokerEpoch previous_epoch = kNoBrokerEpoch;  // Only a clean stop leaves it on the disk.
  Cause cause;
  static void describe(auto& wire, auto& self) {
    wire.field(self.broker);
    wire.field(self.cluster_id);
    wire.field(self.incarnation);
    wire.field(self.listeners);
    wire.field(self.features);
    wire.field(self.rack);
    if (wire.version() >= 1) wire.field(self.is_migrating);
    if (wire.version() >= 2) wire.field(self.directories);
    if (wire.version() >= 3) wire.field(self.previous_epoch);
    wire.tagged(kCauseTag, self.cause);
  }
};

struct UnregisterBrokerResponse {
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::optional<std::string> error_message;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.error_message);
  }
};

struct UnregisterBrokerRequest {
  static constexpr Api kApi{
      .key = ApiKey::kUnregisterBroker, .version_min = 0, .version_max = 0, .version_flexible = 0};
  using Response = UnregisterBrokerResponse;

  BrokerId broker = kNoBroker;
  static void describe(auto& wire, auto& self) { wire.field(self.broker); }
};

}  // namespace brokerlab::wire
