// DescribeConfigs, AlterConfigs and IncrementalAlterConfigs.
#include "brokerd/api/configs.h"

#include <algorithm>

#include "brokerd/admin/config_change.h"
#include "brokerd/admin/topic_creation.h"
#include "brokerd/api/dispatch.h"

namespace brokerlab::api {
namespace {

using wire::ConfigSource;
using wire::ResourceType;
using DescribeConfigsCall = Call<wire::DescribeConfigsRequest>;
using Setting = wire::DescribeConfigsResponse::Config;

std::vector<Setting> settings_of(const Settings& settings, ResourceType type,
                                 const std::string& name) {
  const bool of_topic = type == ResourceType::kTopic;
  std::vector<Setting> all;
  for (const ConfigKey& key : config_keys(settings.mode())) {
    const std::string_view key_name = of_topic ? key.topic_name : key.name;
    auto values = settings.values(key, of_topic ? name : "");
    // With no name, what is asked for is the dynamic default of all brokers, and nothing else.
    if (name.empty()) {
      std::erase_if(values,
                    [](const auto& each) { return each.source != ConfigSource::kDynamicDefault; });
    }
    if (key_name.empty() || values.empty()) continue;
    // Kafka shows its internal settings only where they have been set.
    if (key_name.starts_with("internal.") && values.size() == 1) continue;
    Setting& setting = all.emplace_back(Setting{.name = std::string(key_name),
                                                .value = std::string(values.front().text),
                                                .read_only = !of_topic && !key.dynamic,
                                                .source = values.front().source,
                                                .type = raw(key.type)});
    if (key.is_unset_by_default() && values.back().source == ConfigSource::kDefault) {
      values.pop_back();
      if (values.empty() && !of_topic) setting.value.reset();
    }
    for (const auto& [synonym, text, source] : values) {
      setting.synonyms.push_back({std::string(synonym), std::string(text), source});
    }
  }
  for (const auto& [key, value] : settings.topic_overrides(of_topic ? name : "")) {
    if (!is_inert_topic_key(key, settings.mode())) continue;
    all.push_back({.name = key,
                   .value = value,
                   .source = ConfigSource::kTopic,
                   .type = raw(find_any_topic_key(key, settings.mode())->type),
                   .documentation = "This setting has no effect in Brokerlab."});
  }
  return all;
}

void handle_describe_configs(Services services, DescribeConfigsCall::Pointer call) {
  const BrokerContext& broker = services.broker;
  describe_configs(
      broker.id, broker.settings,
      [&](const std::string& name) { return broker.metadata.topics().contains(name); }, *call);
}

// The reply waits until this broker has read the new settings itself.
template <class Request>
void handle_alter_configs(Services services, std::shared_ptr<Call<Request>> call) {
  const std::vector<ConfigChange> changes = changes_in(call->request);
  call->response.results.reserve(changes.size());  // The callbacks point into it.
  const auto one_done = after_count(changes.size() + 1, [services, call] {
    services.control_plane.load_settings([call] { call->reply(); });
  });
  for (const ConfigChange& change : changes) {
    auto& result = call->response.results.emplace_back();
    result.type = change.resource.type;
    result.name = change.resource.name;
    change_config(services.broker, change, [&result, one_done](const auto& refusal) {
      if (refusal) {
        result.error = refusal->error;
        result.error_message = refusal->message;
      }
      one_done();
    });
  }
  one_done();
}

}  // namespace

void describe_configs(BrokerId node, const Settings& settings,
                      const std::function<bool(const std::string&)>& topic_exists,
                      DescribeConfigsCall& call) {
  // Each resource costs kilobytes to answer, and bytes to ask for.
  if (call.request.resources.size() > kPartitionsMax) {
    return call.responder.hang_up("it asked for the settings of more topics than a lab can have.");
  }
  for (const auto& resource : call.request.resources) {
    auto& result = call.response.results.emplace_back();
    result.type = resource.type;
    result.name = resource.name;
    if (const auto refusal = check_config_resource(node, resource.type, resource.name,
                                                   topic_exists(resource.name))) {
      result.error = refusal->error;
      result.error_message = refusal->message;
      continue;
    }
    const auto keys = resource.keys.value_or(std::vector<std::string>{});
    for (Setting& setting : settings_of(settings, resource.type, resource.name)) {
      if (!keys.empty() && std::ranges::count(keys, setting.name) == 0) continue;
      if (!call.request.include_synonyms) setting.synonyms.clear();
      result.configs.push_back(std::move(setting));
    }
  }
  call.reply();
}

Routes describe_config_routes() { return {route(handle_describe_configs)}; }

Routes alter_config_routes() {
  return {route(handle_alter_configs<wire::AlterConfigsRequest>),
          route(handle_alter_configs<wire::IncrementalAlterConfigsRequest>)};
}

}  // namespace brokerlab::api
