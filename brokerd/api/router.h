// From a request's bytes to its handler, on a broker or a controller. As in Kafka, a request that
// cannot be understood gets no reply: its connection is closed, and nothing else is harmed.
#pragma once
#include <functional>
#include <map>
#include <string>

#include "brokerd/api/call.h"
#include "brokerd/wire/api_versions.h"

namespace brokerlab::api {

// A route whose handler already has all that it needs to answer.
struct BoundRoute {
  wire::Api api;
  // False if the body is malformed.
  std::function<bool(const wire::RequestHeader&, Bytes body, Responder)> serve;
};

// `handler` is called with a pointer to the Call. If it does not tell the tap more, the tap gets
// the request's name.
template <class Request, class Handler>
[[nodiscard]] BoundRoute bound_route(Tap& tap, Handler handler) {
  return {Request::kApi,
          [&tap, handler](const wire::RequestHeader& header, Bytes body, Responder responder) {
            auto call = read_call<Request>(header, std::move(body), responder, tap);
            if (!call) return false;
            handler(call);
            // Only the reply to a fetch shows whether it is idle.
            if (header.key != wire::ApiKey::kFetch) call->tap.note_plain_request();
            return true;
          }};
}

class Router {
 public:
  // It answers ApiVersions by itself. Both arguments must outlive it.
  Router(Tap& tap, const std::string& cluster_id);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  void add(BoundRoute route);  // It replaces an earlier route for the same API.
  void dispatch(Bytes frame, Responder responder) const;

  std::function<void(wire::ApiVersionsResponse&)> describe_features;  // It may be empty.

 private:
  void answer_api_versions(Call<wire::ApiVersionsRequest>& call) const;

  Tap& tap_;
  const std::string& cluster_id_;
  std::map<wire::ApiKey, BoundRoute> routes_;
};

}  // namespace brokerlab::api
