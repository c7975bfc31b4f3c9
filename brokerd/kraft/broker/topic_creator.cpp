#include "brokerd/kraft/broker/topic_creator.h"

#include <utility>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/kraft/broker/forwarding.h"

namespace brokerlab::kraft {

void TopicCreator::create(const TopicPlan& plan, EventId cause, ControlPlane::Answer done) {
  if (waiting_.size() >= kPartitionsMax || !waiting_.emplace(plan.name, std::move(done)).second)
    return;
  unsent_.topics.push_back({plan.name, plan.partition_count, plan.replication_factor});
  for (const auto& [key, value] : plan.overrides)
    unsent_.topics.back().configs.push_back({key, value});
  if (cause != EventId::kNone) unsent_.cause = cause;
  timer_.start(Duration::zero(), [this] { send(); });
}

void TopicCreator::send() {
  const wire::CreateTopicsRequest request = std::exchange(unsent_, {});
  forward_creation(channel_, request,
                   [this, request](const auto& response) { on_response(request, response); });
}

void TopicCreator::on_response(const wire::CreateTopicsRequest& request,
                               const wire::CreateTopicsResponse& response) {
  for (const auto& result : response.topics) {
    const auto waiter = waiting_.extract(result.name);
    if (!waiter) continue;
    const Refusal refusal{result.error, result.error_message.value_or("")};
    waiter.mapped()(result.error == Error::kNone ? std::nullopt : std::optional(refusal));
  }
  for (const auto& wanted : request.topics)
    waiting_.erase(wanted.name);  // Even if it has no result.
}

}  // namespace brokerlab::kraft
