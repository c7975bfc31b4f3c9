#include "brokerd/kraft/broker/forwarding.h"

#include <algorithm>
#include <iterator>

#include "brokerd/admin/config_change.h"
#include "brokerd/api/whole_refusal.h"
#include "brokerd/wire/broker_registration.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/delete_topics.h"
#include "brokerd/wire/describe_quorum.h"
#include "brokerd/wire/envelope.h"
#include "brokerd/wire/reassignments.h"

namespace brokerlab::kraft {
namespace {

template <class Request>
void send_in_envelope(ControllerChannel& channel, const wire::RequestHeader& header,
                      const Request& request,
                      std::function<void(typename Request::Response)> done) {
  wire::Writer writer = wire::request_writer(Request::kApi, header);
  writer.field(request);
  channel.send(wire::EnvelopeRequest{Bytes::copy_of(writer.finish_text())},
               [request, version = header.version, done = std::move(done)](const auto& envelope) {
                 if (!envelope) return done(api::refuse_whole(request, Error::kRequestTimedOut));
                 auto response = wire::decode_response<Request>(envelope->response, version);
                 done(response ? std::move(*response)
                               : api::refuse_whole(request, Error::kUnknownServerError));
               });
}

template <class Request>
api::Route forwarded_route(ControllerChannel& channel) {
  return api::route_to<Request>([&channel](api::Services /*services*/, auto call) {
    send_in_envelope(channel, call->header, call->request,
                     [call](auto response) { call->reply(std::move(response)); });
  });
}

// As in Kafka, only a broker itself takes a change of its own settings.
template <class Request>
api::Route forwarded_settings_route(ControllerChannel& channel) {
  return api::route_to<Request>([&channel](api::Services services, auto call) {
    std::erase_if(call->request.resources, [&](const auto& resource) {
      if (resource.type != wire::ResourceType::kBroker) return false;
      const auto refusal =
          check_config_resource(services.broker.id, resource.type, resource.name, false);
      if (refusal) {
        call->response.results.push_back({.error = refusal->error,
                                          .error_message = refusal->message,
                                          .type = resource.type,
                                          .name = resource.name});
      }
      return refusal.has_value();
    });
    if (call->request.resources.empty()) return call->reply();
    send_in_envelope(channel, call->header, call->request, [call](const auto& response) {
      std::ranges::copy(response.results, std::back_inserter(call->response.results));
      call->reply();
    });
  });
}

}  // namespace

api::Routes forwarding_routes(ControllerChannel& channel) {
  return {forwarded_route<wire::CreateTopicsRequest>(channel),
          forwarded_route<wire::CreatePartitionsRequest>(channel),
          forwarded_route<wire::DeleteTopicsRequest>(channel),
          forwarded_settings_route<wire::AlterConfigsRequest>(channel),
          forwarded_settings_route<wire::IncrementalAlterConfigsRequest>(channel),
          forwarded_route<wire::ElectLeadersRequest>(channel),
          forwarded_route<wire::AlterPartitionReassignmentsRequest>(channel),
          forwarded_route<wire::ListPartitionReassignmentsRequest>(channel),
          forwarded_route<wire::DescribeQuorumRequest>(channel),
          forwarded_route<wire::UnregisterBrokerRequest>(channel)};
}

void forward_creation(ControllerChannel& channel, const wire::CreateTopicsRequest& request,
                      std::function<void(wire::CreateTopicsResponse)> done) {
  constexpr wire::Api kApi = wire::CreateTopicsRequest::kApi;
  send_in_envelope(channel, {kApi.key, kApi.version_max}, request, std::move(done));
}

}  // namespace brokerlab::kraft
