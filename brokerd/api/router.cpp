#include "brokerd/api/router.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "brokerd/wire/sasl_handshake.h"

namespace brokerlab::api {
namespace {

using wire::ApiVersionsRequest;

bool is_software_name(const std::string& text) {
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return !text.empty() && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char letter) {
           return is_alphanumeric(letter) || letter == '-' || letter == '.';
         });
}

// A newer client opens with a version that is unknown here. The answer, in the oldest layout, tells
// it which to try instead.
void refuse_api_versions(wire::RequestHeader header, Responder responder, Tap& tap) {
  constexpr wire::Api kApi = ApiVersionsRequest::kApi;
  header.version = 0;
  Call<ApiVersionsRequest>(header, responder, tap)
      .reply({Error::kUnsupportedVersion, {{kApi.key, kApi.version_min, kApi.version_max}}});
}

}  // namespace

Router::Router(Tap& tap, const std::string& cluster_id) : tap_(tap), cluster_id_(cluster_id) {
  add(bound_route<ApiVersionsRequest>(tap, [this](auto call) { answer_api_versions(*call); }));
}

void Router::add(BoundRoute route) { routes_.insert_or_assign(route.api.key, std::move(route)); }

void Router::answer_api_versions(Call<ApiVersionsRequest>& call) const {
  if (call.version() >= 3 && !(is_software_name(call.request.client_software_name) &&
                               is_software_name(call.request.client_software_version))) {
    return call.reply({Error::kInvalidRequest});
  }
  for (const auto& [key, known] : routes_) {
    call.response.apis.push_back({key, known.api.version_min, known.api.version_max});
  }
  if (describe_features) describe_features(call.response);
  call.reply();
}

void Router::dispatch(Bytes frame, Responder responder) const {
  wire::Reader reader(std::move(frame), 0, false);
  const wire::RequestHeader header = wire::read_request_header(reader);
  if (!reader.ok()) return responder.hang_up("it sent no Kafka request.");
  if (header.client_id && is_from_other_cluster(*header.client_id, cluster_id_)) {
    return responder.hang_up("it is a broker of another cluster.");
  }
  const auto refuse = [&](std::string_view why) {
    responder.hang_up(fmt::format("{} version {} {}.", to_string(header.key), header.version, why));
  };
  // Java sends this although it is not advertised, and if the connection is closed it retries until
  // it times out.
  if (header.key == wire::ApiKey::kSaslHandshake) {
    return Call<wire::SaslHandshakeRequest>(header, responder, tap_)
        .reply({Error::kUnsupportedSaslMechanism});
  }
  const auto found = routes_.find(header.key);
  if (found == routes_.end()) return refuse("is not supported");
  const BoundRoute& known = found->second;
  if (header.version < known.api.version_min || header.version > known.api.version_max) {
    if (header.key == wire::ApiKey::kApiVersions) {
      return refuse_api_versions(header, responder, tap_);
    }
    return refuse("is not supported");
  }
  if (!known.serve(header, reader.rest(), responder)) refuse("was malformed");
}

}  // namespace brokerlab::api
