// Reading the settings of topics and brokers with DescribeConfigs.
#pragma once
#include <string>
#include <vector>

#include "brokerd/wire/configs.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {

using Setting = wire::DescribeConfigsResponse::Config;

// One list for each name, in order of key. Throws Refused if the broker has an error for any.
[[nodiscard]] std::vector<std::vector<Setting>> fetch_settings(
    Context& context, const BrokerStatus& broker, wire::ResourceType type,
    const std::vector<std::string>& names, const CallOptions& patience);

[[nodiscard]] const Setting* find_setting(const std::vector<Setting>& settings,
                                          const std::string& key);

}  // namespace brokerlab::lab
