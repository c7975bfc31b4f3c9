#include "brokerd/kraft/controller/controller_apis.h"

#include <map>
#include <memory>

#include "brokerd/api/whole_refusal.h"
#include "brokerd/kraft/controller/broker_requests.h"
#include "brokerd/kraft/controller/config_records.h"
#include "brokerd/kraft/controller/elections.h"
#include "brokerd/kraft/controller/membership.h"
#include "brokerd/kraft/controller/reassignments.h"
#include "brokerd/kraft/controller/topics.h"
#include "brokerd/wire/envelope.h"

namespace brokerlab::kraft {
namespace {

template <class Request>
using RequestRule = std::function<typename Request::Response(ControllerResult&, const Request&,
                                                             std::int16_t version)>;

// `done` gets the rule's answer once its records are committed, or else nothing.
template <class Request>
void run_rule(QuorumController& controller, const RequestRule<Request>& rule,
              const Request& request, std::int16_t version,
              std::function<void(const typename Request::Response*)> done) {
  EventId cause = EventId::kNone;
  if constexpr (requires { request.cause; }) cause = request.cause.value_or(EventId::kNone);
  const auto response = std::make_shared<typename Request::Response>();
  controller.decide(
      cause, [&](ControllerResult& result) { *response = rule(result, request, version); },
      [response, done = std::move(done)](bool committed) {
        done(committed ? response.get() : nullptr);
      });
}

class ControllerRoutes {
 public:
  using EnvelopeCall = api::Call<wire::EnvelopeRequest>;

  explicit ControllerRoutes(QuorumController& controller) : controller_(controller) {}

  // For a request that a broker sends for itself.
  template <class Request>
  void serve(RequestRule<Request> rule) {
    routes_.push_back(api::bound_route<Request>(
        controller_.context().platform.tap, [&controller = controller_, rule](auto call) {
          if constexpr (std::is_same_v<Request, wire::AlterPartitionRequest>) {
            call->tap.note_proposals(call->request, [&](const Uuid& id) {
              const std::string* const name = controller.committed_image().topic_name(id);
              return name != nullptr ? *name : "";
            });
          }
          run_rule<Request>(
              controller, rule, call->request, call->version(), [call](const auto* response) {
                call->reply(response != nullptr
                                ? *response
                                : api::refuse_whole(call->request, Error::kNotController));
              });
        }));
  }

  // For a client's request. It may also come in an envelope.
  template <class Request>
  void serve_forwarded(RequestRule<Request> rule) {
    serve(rule);
    forward<Request>(
        [&controller = controller_, rule](const Request& request, std::int16_t version, auto done) {
          run_rule<Request>(controller, rule, request, version, std::move(done));
        });
  }

  // `answer` gets the request from an envelope. It passes null to `done` if this node is not
  // active.
  template <class Request, class Answer>
  void forward(Answer answer) {
    forwarded_[Request::kApi.key] = [answer](const wire::RequestHeader& header, Bytes body,
                                             const EnvelopeCall::Pointer& call) {
      constexpr wire::Api kApi = Request::kApi;
      if (header.version < kApi.version_min || header.version > kApi.version_max)
        return call->reply({.error = Error::kUnsupportedVersion});
      const auto request =
          wire::decode<Request>(wire::request_reader(kApi, header.version, std::move(body)));
      if (!request) return call->reply({.error = Error::kInvalidRequest});
      answer(*request, header.version, [call, header](const typename Request::Response* response) {
        if (response == nullptr) return call->reply({.error = Error::kNotController});
        wire::Writer writer = wire::response_writer(Request::kApi, header);
        writer.field(*response);
        call->reply({Bytes::copy_of(writer.finish_text())});
      });
    };
  }

  std::vector<api::BoundRoute> finish() && {
    routes_.push_back(api::bound_route<wire::EnvelopeRequest>(
        controller_.context().platform.tap,
        [forwarded = std::move(forwarded_)](const EnvelopeCall::Pointer& call) {
          wire::Reader reader(call->request.request, 0, false);
          const wire::RequestHeader header = wire::read_request_header(reader);
          const auto found = forwarded.find(header.key);
          if (!reader.ok() || found == forwarded.end())
            return call->reply({.error = Error::kInvalidRequest});
          found->second(header, reader.rest(), call);
        }));
    return std::move(routes_);
  }

 private:
  QuorumController& controller_;
  std::vector<api::BoundRoute> routes_;
  std::map<wire::ApiKey,
           std::function<void(const wire::RequestHeader&, Bytes, const EnvelopeCall::Pointer&)>>
      forwarded_;
};

template <class Request>
RequestRule<Request> in_any_version(typename Request::Response (*rule)(ControllerResult&,
                                                                       const Request&)) {
  return [rule](ControllerResult& result, const Request& request, std::int16_t /*version*/) {
    return rule(result, request);
  };
}

template <class Request>
wire::AlterConfigsResponse alter_requested_configs(ControllerResult& result,
                                                   const Request& request) {
  return alter_configs(result, changes_in(request));
}

}  // namespace

std::vector<api::BoundRoute> controller_api_routes(QuorumController& controller,
                                                   DescribeQuorum describe_quorum) {
  ControllerRoutes routes(controller);
  routes.serve(in_any_version(register_broker));
  routes.serve(in_any_version(take_heartbeat));
  routes.serve(in_any_version(alter_partitions));
  routes.serve(in_any_version(assign_directories));
  routes.serve(in_any_version(give_producer_ids));

  routes.serve_forwarded(in_any_version(create_topics));
  routes.serve_forwarded(in_any_version(create_partitions));
  routes.serve_forwarded(RequestRule<wire::DeleteTopicsRequest>(delete_topics));
  routes.serve_forwarded(in_any_version(alter_requested_configs<wire::AlterConfigsRequest>));
  routes.serve_forwarded(
      in_any_version(alter_requested_configs<wire::IncrementalAlterConfigsRequest>));
  routes.serve_forwarded(in_any_version(elect_leaders));
  routes.serve_forwarded(in_any_version(alter_reassignments));
  routes.serve_forwarded(in_any_version(describe_reassignments));
  routes.serve_forwarded(in_any_version(unregister_broker));
  if (describe_quorum) {
    routes.forward<wire::DescribeQuorumRequest>([describe = std::move(describe_quorum)](
                                                    const auto& request, std::int16_t /*version*/,
                                                    auto done) {
      const wire::DescribeQuorumResponse response = describe(request);
      const auto* const quorum = wire::metadata_partition_of(response);
      done(quorum != nullptr && quorum->error == Error::kNotLeaderOrFollower ? nullptr : &response);
    });
  }
  return std::move(routes).finish();
}

}  // namespace brokerlab::kraft
