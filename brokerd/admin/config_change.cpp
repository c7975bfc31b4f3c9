#include "brokerd/admin/config_change.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/config/conflicts.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

using Edit = wire::IncrementalAlterConfigsRequest::Config;
using wire::ConfigOperation;
using wire::ResourceType;

std::string edit_list(std::string_view list, const Edit& edit) {
  std::vector<std::string_view> items;
  if (!list.empty()) items = split(list, ',');
  for (const std::string_view named : split(*edit.value, ',')) {
    if (edit.operation == ConfigOperation::kSubtract) {
      std::erase(items, named);
    } else if (!named.empty() && std::ranges::count(items, named) == 0) {
      items.push_back(named);
    }
  }
  std::string joined;
  for (const std::string_view item : items) joined.append(joined.empty() ? "" : ",").append(item);
  return joined;
}

// Why Kafka would not change this setting of running brokers, whatever the value.
std::optional<std::string> why_unchangeable(const ConfigKey& key, bool of_one_broker) {
  const std::string name(key.name);
  if (!key.dynamic) return name + " is read only at start. Restart the broker with the new value.";
  if (name == "ssl.key.password" || name.starts_with("ssl.keystore.") ||
      name.starts_with("ssl.truststore.")) {
    return name + " can be changed only for a listener with TLS, and there is none here.";
  }
  const bool is_about_listeners = name.starts_with("ssl.") || name.starts_with("sasl.") ||
                                  name.starts_with("listener.") || name.starts_with("principal.");
  if (is_about_listeners && !of_one_broker) {
    return name + " cannot be changed for all brokers at once. Name one broker.";
  }
  return std::nullopt;
}

std::optional<Refusal> apply_edit(const Edit& edit, const ConfigChange& change, ClusterMode mode,
                                  Properties& settings) {
  const bool of_topic = change.resource.type == ResourceType::kTopic;
  if (edit.operation == ConfigOperation::kDelete) {
    settings.erase(edit.name);
    return std::nullopt;
  }
  if (raw(edit.operation) < 0 || edit.operation > ConfigOperation::kSubtract) {
    return Refusal{Error::kUnknownServerError, "There is no such operation."};
  }
  if (!edit.value) return Refusal{Error::kInvalidRequest, printable(edit.name) + " has no value."};
  const ConfigKey* key = (of_topic ? find_any_topic_key : find_any_broker_key)(edit.name, mode);
  if (!of_topic && key != nullptr) {
    const auto reason = why_unchangeable(*key, !change.resource.name.empty());
    if (reason) return Refusal{Error::kInvalidRequest, *reason};
  }
  std::string value = *edit.value;
  if (edit.operation != ConfigOperation::kSet) {
    if (key == nullptr || key->type != ConfigKey::Type::kList) {
      return Refusal{Error::kInvalidConfig, printable(edit.name) + " is not a list."};
    }
    value = edit_list(settings.emplace(edit.name, key->default_value).first->second, edit);
  }
  const auto problem =
      (of_topic ? check_topic_setting : check_broker_setting)(edit.name, value, mode);
  if (problem) return Refusal{of_topic ? Error::kInvalidConfig : Error::kInvalidRequest, *problem};
  settings[edit.name] = value;
  return std::nullopt;
}

// Only a conflict that the change causes is refused. An older Brokerlab may have stored one, and
// that must not block every other change.
std::optional<Refusal> new_conflict(const Settings& broker, const ConfigChange& change,
                                    const Properties& stored, const Properties& wanted) {
  const bool of_topic = change.resource.type == ResourceType::kTopic;
  const bool of_one_broker = !change.resource.name.empty();
  const auto conflicts_with = [&](const Properties& settings) {
    if (of_topic) return conflicts_of_topic(settings, broker.given());
    return conflicts_of_change(broker.given_with(of_one_broker, stored),
                               broker.given_with(of_one_broker, settings));
  };
  const Conflicts old = conflicts_with(stored);
  for (const Conflict& conflict : conflicts_with(wanted)) {
    if (std::ranges::count(old, conflict) > 0) continue;
    return Refusal{of_topic ? Error::kInvalidConfig : Error::kInvalidRequest, conflict.text};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> check_config_resource(BrokerId node, ResourceType type,
                                             const std::string& name, bool topic_exists) {
  if (type == ResourceType::kTopic) {
    if (const auto problem = check_topic_name(name)) {
      return Refusal{Error::kInvalidTopicException, *problem};
    }
    if (topic_exists) return std::nullopt;
    return Refusal{Error::kUnknownTopicOrPartition, fmt::format("There is no topic '{}'.", name)};
  }
  if (type != ResourceType::kBroker) {
    return Refusal{Error::kInvalidRequest, "Only topics and brokers have settings here."};
  }
  if (name.empty() || name == std::to_string(raw(node))) return std::nullopt;
  return Refusal{Error::kInvalidRequest,
                 fmt::format("This is broker {}. Ask broker {} itself.", node, printable(name))};
}

std::optional<Refusal> check_named_once(const std::vector<Edit>& edits) {
  std::set<std::string_view> named;
  for (const Edit& edit : edits) {
    if (named.insert(edit.name).second) continue;
    return Refusal{Error::kInvalidRequest, printable(edit.name) + " is named twice."};
  }
  return std::nullopt;
}

std::optional<Refusal> edit_settings(const Settings& node, const ConfigChange& change,
                                     Properties& settings) {
  const Properties stored = settings;
  if (change.replaces_all) settings.clear();
  for (const Edit& edit : change.resource.configs) {
    if (auto refusal = apply_edit(edit, change, node.mode(), settings)) return refusal;
  }
  return new_conflict(node, change, stored, settings);
}

std::vector<ConfigChange> changes_in(const wire::AlterConfigsRequest& request) {
  std::vector<ConfigChange> changes;
  for (const auto& resource : request.resources) {
    ConfigChange& change = changes.emplace_back(
        ConfigChange{{resource.type, resource.name}, true, request.validate_only});
    for (const auto& [name, value] : resource.configs) {
      change.resource.configs.push_back({name, ConfigOperation::kSet, value});
    }
  }
  return changes;
}

std::vector<ConfigChange> changes_in(const wire::IncrementalAlterConfigsRequest& request) {
  std::vector<ConfigChange> changes;
  changes.reserve(request.resources.size());
  for (const auto& resource : request.resources) {
    changes.push_back(
        {resource, false, request.validate_only, request.cause.value_or(EventId::kNone)});
  }
  return changes;
}

void change_config(BrokerContext& broker, const ConfigChange& change,
                   const std::function<void(std::optional<Refusal>)>& done) {
  const auto& [type, name, edits] = change.resource;
  if (auto refusal =
          check_config_resource(broker.id, type, name, broker.metadata.topics().contains(name))) {
    // Here Kafka only looks the name up.
    if (type == ResourceType::kTopic) refusal->error = Error::kUnknownTopicOrPartition;
    return done(refusal);
  }
  if (auto refusal = check_named_once(edits)) return done(refusal);
  const auto edit = [&broker, change](Properties& settings) {
    return edit_settings(broker.settings, change, settings);
  };
  broker.control_plane->change_settings(
      {type, name, edit, change.validate_only, change.cause}, done,
      [&broker, change, done] { change_config(broker, change, done); });
}

}  // namespace brokerlab
