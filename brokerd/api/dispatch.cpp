#include "brokerd/api/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "brokerd/wire/api_versions.h"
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

void handle_api_versions(const std::map<wire::ApiKey, Route>& routes,
                         Call<ApiVersionsRequest>::Pointer call) {
  if (call->version() >= 3 && !(is_software_name(call->request.client_software_name) &&
                                is_software_name(call->request.client_software_version))) {
    return call->reply({Error::kInvalidRequest});
  }
  for (const auto& [key, known] : routes) {
    call->response.apis.push_back({key, known.api.version_min, known.api.version_max});
  }
  call->reply();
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

Dispatcher::Dispatcher(Services services, const Routes& mode_routes) : services_(services) {
  const Route api_versions = route_to<ApiVersionsRequest>(
      [this](Services /*services*/, auto call) { handle_api_versions(routes_, std::move(call)); });
  for (const Routes& routes :
       {Routes{api_versions}, produce_routes(), producer_id_routes(), fetch_routes(),
        offset_routes(), metadata_routes(), topic_routes(), topic_change_routes(), storage_routes(),
        config_routes(), controller_routes(), group_member_routes(), group_offset_routes(),
        group_admin_routes(), mode_routes}) {
    for (const Route& each : routes) routes_.emplace(each.api.key, each);
  }
}

void Dispatcher::dispatch(Bytes frame, Responder responder) const {
  wire::Reader reader(std::move(frame), 0, false);
  const wire::RequestHeader header = wire::read_request_header(reader);
  if (!reader.ok()) return responder.hang_up("it sent no Kafka request.");
  if (header.client_id && is_from_other_cluster(*header.client_id, services_.broker.cluster_id)) {
    return responder.hang_up("it is a broker of another cluster.");
  }
  const auto refuse = [&](std::string_view why) {
    responder.hang_up(fmt::format("{} version {} {}.", to_string(header.key), header.version, why));
  };
  Tap& tap = services_.broker.platform.tap;
  // Java sends this although it is not advertised, and if the connection is closed it retries until
  // it times out.
  if (header.key == wire::ApiKey::kSaslHandshake) {
    return Call<wire::SaslHandshakeRequest>(header, responder, tap)
        .reply({Error::kUnsupportedSaslMechanism});
  }
  const auto found = routes_.find(header.key);
  if (found == routes_.end()) return refuse("is not supported");
  const Route& known = found->second;
  if (header.version < known.api.version_min || header.version > known.api.version_max) {
    if (header.key == wire::ApiKey::kApiVersions) {
      return refuse_api_versions(header, responder, tap);
    }
    return refuse("is not supported");
  }
  if (!known.serve(services_, header, reader.rest(), responder)) refuse("was malformed");
}

}  // namespace brokerlab::api
