// What a handler is given: the broker's parts, and one decoded request with the means to reply to
// it.
#pragma once
#include <functional>
#include <memory>
#include <vector>

#include "brokerd/admin/producer_id_source.h"
#include "brokerd/api/call_tap.h"
#include "brokerd/net/socket_server.h"
#include "brokerd/replication/replica_manager.h"
#include "brokerd/wire/headers.h"

namespace brokerlab {
class GroupCoordinator;
class TransactionCoordinator;
class TransactionVerifier;
}  // namespace brokerlab

namespace brokerlab::api {

struct Services {
  BrokerContext& broker;
  ControlPlane& control_plane;
  ReplicaManager& replicas;
  ProducerIdSource& producer_ids;
  GroupCoordinator& groups;
  TransactionCoordinator& transactions;
  TransactionVerifier& verifier;
};

// A handler that answers later keeps the pointer.
template <class Request>
struct Call {
  using Pointer = std::shared_ptr<Call>;

  Call(const wire::RequestHeader& its_header, Responder its_responder, Tap& its_tap)
      : header(its_header), responder(its_responder), tap(its_tap, its_header) {}

  wire::RequestHeader header;
  Request request;
  Responder responder;
  typename Request::Response response{};
  CallTap tap;

  [[nodiscard]] std::int16_t version() const { return header.version; }
  void reply() {
    wire::Writer writer = wire::response_writer(Request::kApi, header);
    writer.field(response);
    tap.note_response(response);
    responder.send(writer.finish_frame(), tap.take_reply_notes());
  }
  void reply(typename Request::Response whole) {
    response = std::move(whole);
    reply();
  }
};

// Null if the body is malformed.
template <class Request>
[[nodiscard]] std::shared_ptr<Call<Request>> read_call(const wire::RequestHeader& header,
                                                       Bytes body, Responder responder, Tap& tap) {
  auto call = std::make_shared<Call<Request>>(header, responder, tap);
  wire::Reader reader = wire::request_reader(Request::kApi, header.version, std::move(body));
  reader.field(call->request);
  return reader.ok() ? std::move(call) : nullptr;
}

// One row of the table that drives both dispatch and the ApiVersions reply.
struct Route {
  wire::Api api;
  // False if the body is malformed.
  std::function<bool(Services, const wire::RequestHeader&, Bytes body, Responder)> serve;

  // The same route, without the versions above this one.
  [[nodiscard]] Route up_to(std::int16_t version) const {
    return {{api.key, api.version_min, version, api.version_flexible}, serve};
  }
};

using Routes = std::vector<Route>;

// `handler` is called with the Services and a pointer to the Call.
template <class Request, class Handler>
[[nodiscard]] Route route_to(Handler handler) {
  return {Request::kApi, [handler](Services services, const wire::RequestHeader& header, Bytes body,
                                   Responder responder) {
            auto call = read_call<Request>(header, std::move(body), responder,
                                           services.broker.platform.tap);
            if (!call) return false;
            call->tap.note_request(call->request, services.broker.metadata);
            handler(services, std::move(call));
            return true;
          }};
}

template <class Request>
[[nodiscard]] Route route(void (*handler)(Services, std::shared_ptr<Call<Request>>)) {
  return route_to<Request>(handler);
}

// Has the controller fill in the response by `rule`, and replies once that is recorded. `refuse`
// fills it in instead if this broker is not the controller, or stops being it.
template <class Request>
void ask_controller(Services services, std::shared_ptr<Call<Request>> call, EventId cause,
                    typename Request::Response (*rule)(Decision&, const Request&),
                    typename Request::Response (*refuse)(const Request&)) {
  services.control_plane.ask_controller(
      cause, [call, rule](Decision& decision) { call->response = rule(decision, call->request); },
      [call, refuse](bool recorded) {
        recorded ? call->reply() : call->reply(refuse(call->request));
      });
}

// A function that calls `done` when it, with its copies, has been called `count` times.
[[nodiscard]] inline std::function<void()> after_count(std::size_t count,
                                                       std::function<void()> done) {
  return [left = std::make_shared<std::size_t>(count), done = std::move(done)] {
    if (--*left == 0) done();
  };
}

}  // namespace brokerlab::api
