#include "lab/cluster/protocol/settings.h"
#include "brokerd/config/config_keys.h"

#include <algorithm>

namespace brokerlab::lab {

std::vector<std::vector<Setting>> fetch_settings(Context& context, const BrokerStatus& broker,
                                                 wire::ResourceType type,
                                                 const std::vector<std::string>& names,
                                                 const CallOptions& patience) {
  wire::DescribeConfigsRequest request;
  for (const std::string& name : names) request.resources.push_back({type, name});
  std::vector<std::vector<Setting>> lists;
  for (auto& result : call(context, broker, request, patience).results) {
    if (result.error != Error::kNone) {
      throw_refusal("Cannot read the settings of " + in_quotes(result.name), result.error,
                    result.error_message);
    }
    for (Setting& setting : result.configs) {
      // As Kafka does, a broker gives no value for one that is not set. We show the default that
      // then applies.
      const ConfigKey* const key = find_broker_key(setting.name, context.settings().mode);
      if (!setting.value && key != nullptr) setting.value = key->default_value;
    }
    const Setting* const session = find_setting(result.configs, "zookeeper.session.timeout.ms");
    for (Setting& setting : result.configs) {
      const bool follows_session = setting.name == "zookeeper.connection.timeout.ms" &&
                                   setting.source == wire::ConfigSource::kDefault;
      if (follows_session && session != nullptr) setting.value = session->value;
    }
    std::ranges::sort(result.configs, {}, &Setting::name);
    lists.push_back(std::move(result.configs));
  }
  if (lists.size() != names.size()) throw_garbled_reply(broker);
  return lists;
}

const Setting* find_setting(const std::vector<Setting>& settings, const std::string& key) {
  const auto found = std::ranges::find(settings, key, &Setting::name);
  return found == settings.end() ? nullptr : &*found;
}

}  // namespace brokerlab::lab
