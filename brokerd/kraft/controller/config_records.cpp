#include "brokerd/kraft/controller/config_records.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/admin/config_change.h"
#include "brokerd/base/text.h"
#include "brokerd/kraft/metadata/settings_under.h"

namespace brokerlab::kraft {
namespace {

constexpr const char* kMinIsrKey = "min.insync.replicas";

// `stored` gets the settings that the resource has now.
std::optional<Refusal> look_up_resource(const ControllerResult& result, wire::ResourceType type,
                                        const std::string& name, Properties& stored) {
  const MetadataImage& metadata = result.image.metadata();
  if (type != wire::ResourceType::kBroker) {
    stored = settings_under(metadata.topic_settings, name);
    return check_config_resource(result.controller.id, type, name, metadata.topics.contains(name));
  }
  BrokerId broker = kNoBroker;
  if (!name.empty()) {
    const auto number = parse_integer(name);
    if (!number || *number < 0 || *number > INT32_MAX)
      return Refusal{Error::kInvalidRequest, "The name of a broker is its id."};
    broker = static_cast<BrokerId>(*number);
    if (result.image.registration(broker) == nullptr && broker != result.controller.id) {
      return Refusal{Error::kBrokerIdNotRegistered,
                     fmt::format("Broker {} is not registered.", broker)};
    }
  }
  stored = settings_under(metadata.broker_settings, broker);
  return std::nullopt;
}

// The ELR is safe only if the controller and every leader use the same minimum.
std::optional<Refusal> check_shared_min_isr(const ConfigChange& change, const Properties& wanted) {
  if (change.resource.type != wire::ResourceType::kBroker) return std::nullopt;
  if (change.resource.name.empty()) {
    if (wanted.contains(kMinIsrKey)) return std::nullopt;
    return Refusal{Error::kInvalidConfig,
                   "With eligible leader replicas, the cluster must have a min.insync.replicas. "
                   "Set it to another value, and do not remove it."};
  }
  if (std::ranges::count(change.resource.configs, kMinIsrKey,
                         &wire::IncrementalAlterConfigsRequest::Config::name) == 0)
    return std::nullopt;
  return Refusal{Error::kInvalidConfig,
                 "With eligible leader replicas, min.insync.replicas cannot be set for one broker. "
                 "Set it for all brokers, or for a topic."};
}

void add_config_record(ControllerResult& result, const ConfigChange& change, const std::string& key,
                       std::optional<std::string> value) {
  const auto& [type, name, edits] = change.resource;
  result.add(record::Config{type, name, key, std::move(value)});
  // Under another minimum the high watermark may move, and leave the eligible replicas behind.
  if (key == kMinIsrKey)
    result.add(record::ClearElr{type == wire::ResourceType::kTopic ? name : ""});
}

std::optional<Refusal> alter_config(ControllerResult& result, const ConfigChange& change) {
  const auto& [type, name, edits] = change.resource;
  Properties stored;
  if (auto refusal = check_named_once(edits)) return refusal;
  if (auto refusal = look_up_resource(result, type, name, stored)) return refusal;
  Properties wanted = stored;
  if (auto refusal = edit_settings(result.dynamic_settings(), change, wanted)) return refusal;
  if (auto refusal = check_shared_min_isr(change, wanted)) return refusal;
  if (change.validate_only) return std::nullopt;

  for (const auto& [key, value] : stored) {
    if (!wanted.contains(key)) add_config_record(result, change, key, std::nullopt);
  }
  for (const auto& edit : edits) {
    if (!wanted.contains(edit.name)) continue;
    // As in Kafka, a broker's setting is written again even if it has that value already.
    const bool is_same = stored.contains(edit.name) && stored.at(edit.name) == wanted.at(edit.name);
    if (!is_same || type == wire::ResourceType::kBroker)
      add_config_record(result, change, edit.name, wanted.at(edit.name));
  }
  return std::nullopt;
}

}  // namespace

void bootstrap_cluster(ControllerResult& result) {
  if (!result.image.features().empty()) return;
  result.summary = "write the first records of a new cluster";
  for (const wire::SupportedFeature& feature : supported_features())
    result.add(record::FeatureLevel{feature.name, feature.level_max});
  result.add(record::Config{wire::ResourceType::kBroker, "", kMinIsrKey,
                            std::to_string(result.controller.settings.number(kMinIsrKey))});
}

wire::AlterConfigsResponse alter_configs(ControllerResult& result,
                                         const std::vector<ConfigChange>& changes) {
  result.summary = "change a setting";
  wire::AlterConfigsResponse response;
  for (const ConfigChange& change : changes) {
    response.results.push_back({.type = change.resource.type, .name = change.resource.name});
    if (const auto refusal = alter_config(result, change)) {
      response.results.back().error = refusal->error;
      response.results.back().error_message = refusal->message;
    }
  }
  return response;
}

}  // namespace brokerlab::kraft
