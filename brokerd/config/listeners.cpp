#include "brokerd/config/listeners.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {
namespace {

std::string in_capitals(std::string_view name) {
  std::string capitals(name);
  for (char& letter : capitals) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return capitals;
}

ListenerAddresses listeners_in(std::string_view value) {
  ListenerAddresses listeners;
  for (const std::string_view item : items_in(value)) {
    if (auto listener = parse_listener(item)) listeners.push_back(std::move(*listener));
  }
  return listeners;
}

std::optional<Endpoint> endpoint_in(std::string_view address) {
  const auto listener = parse_listener(fmt::format("A://{}", text_in(address)));
  if (!listener || listener->endpoint.host.empty() || listener->endpoint.port == 0)
    return std::nullopt;
  return listener->endpoint;
}

bool is_own_address(const Endpoint& address, const Listeners& own) {
  const auto plain = [](const std::string& host) {
    return host.empty() || host == "localhost" || host == "0.0.0.0" ? "127.0.0.1" : host;
  };
  const auto is_same = [&](const ListenerAddress& listener) {
    return own.is_for_controllers(listener) && listener.endpoint.port == address.port &&
           plain(listener.endpoint.host) == plain(address.host);
  };
  return std::ranges::any_of(own.bound, is_same) || std::ranges::any_of(own.advertised, is_same);
}

}  // namespace

std::optional<ListenerAddress> parse_listener(std::string_view text) {
  constexpr std::string_view kAfterName = "://";
  const std::size_t name_end = text.find(kAfterName);
  if (name_end == text.npos || name_end == 0) return std::nullopt;
  const std::string_view name = text.substr(0, name_end);
  const std::string_view address = text.substr(name_end + kAfterName.size());
  const std::size_t colon = address.rfind(':');
  if (colon == address.npos) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[')) host.remove_prefix(1);
  if (host.ends_with(']')) host.remove_suffix(1);
  const std::int64_t port = parse_integer(address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > UINT16_MAX || printable(name) != name || !is_made_of(host, "-%._:")) {
    return std::nullopt;
  }
  return ListenerAddress{in_capitals(name), {std::string(host), static_cast<std::int32_t>(port)}};
}

std::string to_string(const ListenerAddress& listener) {
  const auto& [host, port] = listener.endpoint;
  const bool is_ipv6 = host.find(':') != host.npos;
  return fmt::format("{}://{}:{}", listener.name, is_ipv6 ? '[' + host + ']' : host, port);
}

Listeners read_listeners(const Properties& settings) {
  const auto value = [&](const std::string& key, std::string_view otherwise) {
    const auto given = settings.find(key);
    return given == settings.end() ? otherwise : text_in(given->second);
  };
  const auto value_or_default = [&](const std::string& key) {
    return value(key, find_broker_key(key)->default_value);
  };
  Listeners listeners{.bound = listeners_in(value_or_default("listeners")),
                      .advertised = listeners_in(value_or_default("advertised.listeners"))};
  if (listeners.advertised.empty()) listeners.advertised = listeners.bound;
  listeners.inter_broker = in_capitals(
      value("inter.broker.listener.name", value_or_default("security.inter.broker.protocol")));
  listeners.control_plane =
      in_capitals(value("control.plane.listener.name", listeners.inter_broker));
  for (const std::string_view item : items_in(value_or_default("listener.security.protocol.map"))) {
    const std::size_t colon = item.rfind(':');
    if (colon == item.npos) continue;
    listeners.protocols[in_capitals(text_in(item.substr(0, colon)))] =
        in_capitals(text_in(item.substr(colon + 1)));
  }
  if (mode_of(settings) == ClusterMode::kZooKeeper) return listeners;
  for (const std::string_view name : items_in(value("controller.listener.names", ""))) {
    listeners.of_controllers.push_back(in_capitals(name));
    if (!settings.contains("listener.security.protocol.map"))
      listeners.protocols.emplace(in_capitals(name), kPlaintext);
  }
  if (!listeners.of_controllers.empty()) listeners.control_plane = listeners.of_controllers.front();
  return listeners;
}

std::map<BrokerId, Endpoint> read_voters(const Properties& settings) {
  const auto value = [&](const std::string& key) {
    return settings.contains(key) ? std::string_view(settings.at(key)) : "";
  };
  std::map<BrokerId, Endpoint> voters;
  const auto add = [&](std::string_view id_text, std::string_view address) {
    const std::int64_t id = integer_in(id_text).value_or(-1);
    const std::optional<Endpoint> endpoint = endpoint_in(address);
    if (id >= 0 && id <= INT32_MAX && endpoint) voters[static_cast<BrokerId>(id)] = *endpoint;
  };
  const std::vector<std::string_view> named = items_in(value("controller.quorum.voters"));
  for (const std::string_view voter : named) {
    if (const std::size_t at = voter.find('@'); at != voter.npos)
      add(voter.substr(0, at), voter.substr(at + 1));
  }
  const std::string_view bootstrap = value("controller.quorum.bootstrap.servers");
  const std::optional<Endpoint> address = endpoint_in(bootstrap);
  if (named.empty() && address && is_own_address(*address, read_listeners(settings)))
    add(value(settings.contains("node.id") ? "node.id" : "broker.id"), bootstrap);
  return voters;
}

}  // namespace brokerlab
