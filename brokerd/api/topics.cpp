// CreateTopics. The reply waits until this broker's cache has a leader for every new partition. A
// timeout does not undo the creation.
#include <algorithm>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/api/dispatch.h"
#include "brokerd/config/conflicts.h"

namespace brokerlab::api {
namespace {

using CreateCall = Call<wire::CreateTopicsRequest>;
using Created = wire::CreateTopicsResponse::Topic;

void refuse_topic(Created& result, const Refusal& refusal) {
  result = {.name = result.name, .error = refusal.error, .error_message = refusal.message};
}

void await_leaders(Services services, CreateCall::Pointer call) {
  const auto is_awaited = [services](const Created& result) {
    return result.error == Error::kNone &&
           !services.broker.metadata.has_leaders(result.name, result.partition_count);
  };
  std::vector<TopicPartition> watched;
  for (const Created& result : call->response.topics) {
    for (std::int32_t index = 0; index < result.partition_count; ++index) {
      watched.push_back({result.name, index});
    }
  }
  const auto reply = [call, is_awaited] {
    for (Created& result : call->response.topics) {
      if (!is_awaited(result)) continue;
      refuse_topic(result,
                   {Error::kRequestTimedOut, "The topic exists, but lacks leaders so far."});
    }
    call->reply();
  };
  services.replicas.purgatory().park(
      {[call, is_awaited] { return std::ranges::none_of(call->response.topics, is_awaited); },
       reply},
      watched, Milliseconds{call->request.timeout_ms});
}

void handle_create_topics(Services services, CreateCall::Pointer call) {
  const auto& [topics, timeout_ms, validate_only, cause] = call->request;
  std::map<std::string, int> mentions;
  for (const auto& wanted : topics) ++mentions[wanted.name];
  call->response.topics.reserve(topics.size());  // The callbacks point into it.
  const auto one_done = after_count(topics.size() + 1, [services, call] {
    call->request.validate_only ? call->reply() : await_leaders(services, call);
  });
  std::size_t planned = 0;
  for (const auto& wanted : topics) {
    Created& result = call->response.topics.emplace_back(wanted.name);
    const auto finish = [&result, one_done](const std::optional<Refusal>& refusal) {
      if (refusal) refuse_topic(result, *refusal);
      one_done();
    };
    TopicPlan plan;
    if (!services.control_plane.is_controller()) {
      finish(Refusal{Error::kNotController, "This broker is not the controller."});
    } else if (mentions[wanted.name] > 1) {
      finish(Refusal{Error::kInvalidRequest, "The request names this topic twice."});
    } else if (const auto refusal = plan_topic(services.broker, wanted, planned, plan)) {
      finish(refusal);
    } else if (const Conflicts conflicts =
                   conflicts_of_topic(plan.overrides, services.broker.settings.given());
               !conflicts.empty()) {
      finish(Refusal{Error::kInvalidConfig, conflicts.front().text});
    } else {
      planned += plan.info.partitions.size();
      describe_plan(services.broker.settings, plan, result);
      if (!validate_only) result.id = plan.info.id;
      validate_only
          ? finish(std::nullopt)
          : services.control_plane.create_topic(plan, cause.value_or(EventId::kNone), finish);
    }
  }
  one_done();
}

}  // namespace

Routes topic_routes() { return {route(handle_create_topics)}; }

}  // namespace brokerlab::api
