// Which broker a request goes to: the controller, or any that will answer.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "brokerd/wire/metadata.h"
#include "lab/cluster/protocol/call.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

[[nodiscard]] Parameter topic_parameter(Count count = Count::kOne);
[[nodiscard]] Parameter timeout_parameter(std::string help, std::string fallback = "3session");
[[nodiscard]] Duration timeout_of(Context& context, const Arguments& arguments);

// False if the lab already knows that a client would get no answer from this broker.
[[nodiscard]] bool may_answer(const Snapshot& cluster, const BrokerStatus& broker);

// The running brokers that have heard from the controller and will again: those that an action
// should have reached before its command returns.
[[nodiscard]] std::vector<const BrokerStatus*> brokers_in_touch(const Snapshot& cluster);

// Tries one broker after another, the best informed first, until `ask` does not throw NoAnswer.
void ask_any_broker(Context& context, const Snapshot& cluster, Duration timeout,
                    const std::function<void(const BrokerStatus&, const CallOptions&)>& ask);

// For a change of settings. With ZooKeeper any broker makes it, and in KRaft mode the controller.
void ask_to_change_settings(
    Context& context, const Snapshot& cluster, Duration timeout,
    const std::function<void(const BrokerStatus&, const CallOptions&)>& ask);

// Throws Refused if the cluster is in KRaft mode, and no controller can be active.
void refuse_without_quorum(const Snapshot& cluster);

// Sends again, as an admin client does, while there is no controller, the connection breaks, or
// `ask` returns NOT_CONTROLLER. Throws Refused after the timeout. In KRaft mode `ask` is given a
// broker, which forwards the request, and this returns once the brokers have replayed the change.
void ask_controller(Context& context, Duration timeout,
                    const std::function<Error(const BrokerStatus&, const CallOptions&)>& ask);

// For one topic or for all. It never creates a topic.
[[nodiscard]] wire::MetadataResponse fetch_metadata(Context& context, const BrokerStatus& broker,
                                                    const std::optional<std::string>& topic,
                                                    const CallOptions& patience);

// Waits a short time until `knows` is true for every broker in touch, so that the next command sees
// the effect of this one. It never fails, because a broker may be slow or may just have died.
void await_brokers_knowing(
    Context& context, const std::function<bool(const BrokerStatus&, const CallOptions&)>& knows);

}  // namespace brokerlab::lab
