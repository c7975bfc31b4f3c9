// The answer to DescribeConfigs, which a broker and a KRaft controller both give.
#pragma once
#include <functional>

#include "brokerd/api/call.h"
#include "brokerd/wire/configs.h"

namespace brokerlab::api {

void describe_configs(BrokerId node, const Settings& settings,
                      const std::function<bool(const std::string&)>& topic_exists,
                      Call<wire::DescribeConfigsRequest>& call);

}  // namespace brokerlab::api
