// Checks a change to the settings of a topic or of running brokers. The control plane then stores
// it.
#pragma once
#include <functional>
#include <optional>

#include "brokerd/context/broker_context.h"
#include "brokerd/wire/configs.h"

namespace brokerlab {

struct ConfigChange {
  wire::IncrementalAlterConfigsRequest::Resource resource;
  bool replaces_all = false;
  bool validate_only = false;
  EventId cause = EventId::kNone;
};

// Why this node cannot answer for the resource, or nothing if it can.
[[nodiscard]] std::optional<Refusal> check_config_resource(BrokerId node, wire::ResourceType type,
                                                           const std::string& name,
                                                           bool topic_exists);

[[nodiscard]] std::vector<ConfigChange> changes_in(const wire::AlterConfigsRequest& request);
[[nodiscard]] std::vector<ConfigChange> changes_in(
    const wire::IncrementalAlterConfigsRequest& request);

[[nodiscard]] std::optional<Refusal> check_named_once(
    const std::vector<wire::IncrementalAlterConfigsRequest::Config>& edits);
// Makes the change to a resource's stored `settings`. After a refusal they must be thrown away.
[[nodiscard]] std::optional<Refusal> edit_settings(const Settings& node, const ConfigChange& change,
                                                   Properties& settings);

void change_config(BrokerContext& broker, const ConfigChange& change,
                   const std::function<void(std::optional<Refusal>)>& done);

}  // namespace brokerlab
