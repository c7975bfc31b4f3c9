// CreatePartitions and DeleteTopics. The controller decides, and the reply waits until this
// broker's metadata cache shows the change. A timeout does not undo it.

#include "brokerd/admin/topic_creation.h"
#include "brokerd/api/dispatch.h"
#include "brokerd/controller/topic_lifecycle.h"
#include "brokerd/wire/delete_topics.h"

namespace brokerlab::api {
namespace {

using GrowCall = Call<wire::CreatePartitionsRequest>;
using DeleteCall = Call<wire::DeleteTopicsRequest>;

void set_refusal(auto& result, const std::optional<Refusal>& refusal) {
  if (!refusal || result.error != Error::kNone) return;
  result.error = refusal->error;
  result.error_message = refusal->message;
}

// `shows(i)` says whether the cache has the change to the i-th topic of the response.
template <class Request>
void decide_then_await(Services services, std::shared_ptr<Call<Request>> call, ControllerRule rule,
                       std::vector<TopicPartition> watched,
                       std::function<bool(std::size_t)> shows) {
  const auto refuse_all = [call](const Refusal& refusal, const auto& unless) {
    for (std::size_t i = 0; i < call->response.topics.size(); ++i) {
      if (!unless(i)) set_refusal(call->response.topics[i], refusal);
    }
    call->reply();
  };
  const auto is_settled = [call, shows](std::size_t i) {
    return call->response.topics[i].error != Error::kNone || shows(i);
  };
  const auto all_settled = [call, is_settled] {
    for (std::size_t i = 0; i < call->response.topics.size(); ++i) {
      if (!is_settled(i)) return false;
    }
    return true;
  };
  const auto on_decided = [=](bool recorded) {
    if (!recorded) {
      for (auto& result : call->response.topics) result.error = Error::kNone;
      return refuse_all({Error::kNotController, "This broker is not the controller."},
                        [](std::size_t) { return false; });
    }
    services.replicas.purgatory().park(
        {all_settled,
         [=] {
           refuse_all({Error::kRequestTimedOut, "It is under way."}, is_settled);
         }},
        watched, Milliseconds{call->request.timeout_ms});
  };
  services.control_plane.ask_controller(call->request.cause.value_or(EventId::kNone),
                                        std::move(rule), on_decided);
}

void handle_create_partitions(Services services, GrowCall::Pointer call) {
  std::vector<std::vector<BrokerList>> plans;
  std::vector<TopicPartition> watched;
  std::map<std::string, int> mentions;
  std::erase_if(call->request.topics,
                [&](const auto& wanted) { return ++mentions[wanted.name] > 1; });
  for (const auto& wanted : call->request.topics) {
    std::vector<BrokerList>& added = plans.emplace_back();
    set_refusal(call->response.topics.emplace_back(wanted.name),
                mentions[wanted.name] > 1
                    ? Refusal{Error::kInvalidRequest, "The request names this topic twice."}
                    : plan_growth(services.broker, wanted, watched.size(), added));
    for (auto index = wanted.count - std::ssize(added); index < wanted.count; ++index) {
      watched.push_back({wanted.name, static_cast<std::int32_t>(index)});
    }
  }
  const auto grow = [call, plans](Decision& decision) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      auto& result = call->response.topics[i];
      if (const auto moving = check_not_moving(decision.image, result.name)) {
        result.error = Error::kNone;  // As in Kafka, this comes before any other objection.
        set_refusal(result, moving);
      }
      if (result.error != Error::kNone || call->request.validate_only) continue;
      const std::size_t first_index = call->request.topics[i].count - plans[i].size();
      set_refusal(result, grow_topic(decision, result.name, first_index, plans[i]));
    }
  };
  decide_then_await(services, call, grow, watched, [services, call](std::size_t i) {
    const auto& wanted = call->request.topics[i];
    return call->request.validate_only ||
           services.broker.metadata.has_leaders(wanted.name, wanted.count);
  });
}

void look_up_topic_to_delete(const BrokerContext& broker, wire::DeleteTopicsResponse::Topic& result,
                             std::int16_t version) {
  if (!broker.settings.flag("delete.topic.enable")) {
    return set_refusal(result,
                       Refusal{version < 3 ? Error::kInvalidRequest : Error::kTopicDeletionDisabled,
                               "delete.topic.enable is false."});
  }
  if (result.name && result.id != Uuid{}) {
    return set_refusal(result, Refusal{Error::kInvalidRequest, "Give a name or an id, not both."});
  }
  if (!result.name) result.name = broker.metadata.name_of(result.id);
  if (!result.name)
    return set_refusal(result, Refusal{Error::kUnknownTopicId, "No topic has this id."});
  if (!broker.metadata.topics().contains(*result.name)) {
    set_refusal(result, Refusal{Error::kUnknownTopicOrPartition, "There is no such topic."});
  }
}

void handle_delete_topics(Services services, DeleteCall::Pointer call) {
  auto& results = call->response.topics;
  for (const std::string& name : call->request.names) results.push_back({name});
  for (const auto& [name, id] : call->request.topics) results.push_back({name, id});
  std::set<std::string> names;
  std::vector<TopicPartition> watched;
  for (auto& result : results) {
    look_up_topic_to_delete(services.broker, result, call->version());
    if (result.error != Error::kNone) continue;
    names.insert(*result.name);
    watched.push_back({*result.name, 0});
  }
  const auto hide = [names](Decision& decision) { hide_topics(decision, names); };
  decide_then_await(services, call, hide, watched, [services, call](std::size_t i) {
    return !services.broker.metadata.topics().contains(*call->response.topics[i].name);
  });
}

}  // namespace

Routes topic_change_routes() {
  return {route(handle_create_partitions), route(handle_delete_topics)};
}

}  // namespace brokerlab::api
