// The response that gives one error for a whole request, in each place where a client looks for it.
#pragma once
#include "brokerd/wire/elect_leaders.h"

namespace brokerlab::api {

template <class Request>
[[nodiscard]] typename Request::Response refuse_whole(const Request& request, Error error) {
  typename Request::Response response;
  if constexpr (requires { response.error; }) {
    response.error = error;
  } else if constexpr (requires { request.resources; }) {
    for (const auto& each : request.resources)
      response.results.push_back({.error = error, .type = each.type, .name = each.name});
  } else {
    for (const auto& each : request.topics) {
      response.topics.push_back({.name = each.name, .error = error});
      if constexpr (requires { each.id; }) response.topics.back().id = each.id;
    }
    if constexpr (requires { request.names; }) {
      for (const std::string& name : request.names)
        response.topics.push_back({.name = name, .error = error});
    }
  }
  return response;
}

[[nodiscard]] inline wire::ElectLeadersResponse refuse_whole(
    const wire::ElectLeadersRequest& request, Error error) {
  wire::ElectLeadersResponse response{.error = error};
  if (!request.topics) return response;
  for (const auto& topic : *request.topics) {
    auto& results = response.topics.emplace_back(topic.name).partitions;
    for (const std::int32_t index : topic.partitions) results.push_back({index, error});
  }
  return response;
}

}  // namespace brokerlab::api
