#include "brokerd/config/conflicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <functional>

#include "brokerd/base/text.h"
#include "brokerd/config/listeners.h"
#include "brokerd/config/settings.h"
#include "brokerd/config/value_check.h"

namespace brokerlab {
namespace {

// The settings of a broker or of a topic, and what has been found wrong with them so far.
class Review {
 public:
  using Lookup = const ConfigKey* (*)(std::string_view, ClusterMode);
  explicit Review(const Properties& given) : Review(given, find_any_broker_key, mode_of(given)) {}
  Review(Properties given, Lookup lookup, ClusterMode mode)
      : given_(std::move(given)), lookup_(lookup), mode_(mode) {}

  [[nodiscard]] bool is_kraft() const { return mode_ == ClusterMode::kKraft; }
  // A node in ZooKeeper mode is a broker.
  [[nodiscard]] bool has_role(std::string_view role) const {
    if (!is_kraft()) return role == "broker";
    return text("process.roles").find(role) != std::string::npos;
  }
  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  [[nodiscard]] std::string text(const std::string& name) const {
    assert(lookup_(name, mode_) != nullptr);
    return std::string(has(name) ? text_in(given_.at(name)) : lookup_(name, mode_)->default_value);
  }
  [[nodiscard]] std::int64_t number(const std::string& name) const {
    return integer_in(text(name)).value_or(0);
  }
  [[nodiscard]] bool flag(const std::string& name) const { return flag_in(text(name)); }

  // In `rule`, {0} and {1} stand for the keys, each with its value.
  void require(bool holds, const std::vector<std::string>& keys, std::string_view rule) {
    if (holds) return;
    const auto shown = [&](const std::string& name) {
      return text(name).empty() ? name : fmt::format("{} ({})", name, printable(text(name)));
    };
    found.push_back({keys, fmt::format(fmt::runtime(rule), shown(keys[0]), shown(keys.back()))});
  }
  void require_at_most(const std::string& lesser, const std::string& greater,
                       const std::string& or_else = "") {
    require(number(lesser) <= number(greater), {lesser, greater},
            "{0} must not be above {1}" + (or_else.empty() ? "." : ", or " + or_else + "."));
  }

  Conflicts found;

 private:
  Properties given_;
  Lookup lookup_;
  ClusterMode mode_;
};

void review_identity(Review& broker) {
  if (broker.flag("broker.id.generation.enable")) {
    broker.require_at_most("broker.id", "reserved.broker.max.id",
                           "it could clash with a generated id");
  }
  if (broker.has("node.id")) {
    broker.require(broker.number("node.id") == broker.number("broker.id"), {"node.id", "broker.id"},
                   "{0} is another name for {1}, so they must be equal.");
  }
  const std::string migrates = "zookeeper.metadata.migration.enable";
  const std::string names = "controller.listener.names";
  broker.require(broker.flag(migrates) != broker.text(names).empty(), {names, migrates},
                 "{0} must be set if {1} is true, and only then.");
  const bool has_quorum = !broker.text("controller.quorum.voters").empty() ||
                          !broker.text("controller.quorum.bootstrap.servers").empty();
  broker.require(has_quorum || !broker.flag(migrates), {migrates, "controller.quorum.voters"},
                 "{0} needs {1}.");
}

void review_voters(Review& node, const std::map<BrokerId, Endpoint>& voters) {
  const std::string key = "controller.quorum.voters";
  const std::string bootstrap = "controller.quorum.bootstrap.servers";
  const std::string named = node.text(key);
  if (named.empty()) {
    return node.require(
        !voters.empty(), {key, bootstrap},
        node.text(bootstrap).empty()
            ? "{0} is not set. List every controller there, as in 1@localhost:9093."
            : "Brokerlab has only static quorums, so {1} works only for a single controller that "
              "names its own address there. List every controller in {0}, as in 1@localhost:9093.");
  }
  node.require(
      voters.size() == items_in(named).size(), {key},
      "Each entry of {0} needs an id of its own from 0 up, a host, and a port from 1 to 65535.");
  const bool is_voter = voters.contains(static_cast<BrokerId>(node.number("node.id")));
  node.require(is_voter == node.has_role("controller"), {"node.id", key},
               is_voter ? "{0} is in {1}, but this node is only a broker. Give it another id, or "
                          "add controller to process.roles."
                        : "This node is a controller, so {0} must be in {1}.");
}

void review_kraft_identity(Review& node, const Properties& settings) {
  const std::string roles = node.text("process.roles");
  const int role_count = (node.has_role("broker") ? 1 : 0) + (node.has_role("controller") ? 1 : 0);
  node.require(role_count > 0 && std::ssize(items_in(roles)) == role_count, {"process.roles"},
               "{0} must be broker, controller, or broker,controller.");
  if (node.number("node.id") < 0) {
    node.found.push_back(
        {{"node.id"}, "node.id is not set. Give each node a number of its own, as in node.id=1."});
  }
  node.require(node.number("node.id") == node.number("broker.id"), {"node.id", "broker.id"},
               "{0} is another name for {1}, so they must be equal.");
  node.require(!node.text("controller.listener.names").empty(), {"controller.listener.names"},
               "{0} is not set. Name the listener of the controllers there, such as CONTROLLER.");
  review_voters(node, read_voters(settings));
}

void review_controller_listeners(Review& node, const Listeners& listeners) {
  const std::string names = "controller.listener.names";
  const auto is_for_controllers = std::bind_front(&Listeners::is_for_controllers, &listeners);
  for (const std::string& name : listeners.of_controllers) {
    const auto protocol = listeners.protocols.find(name);
    node.require(
        protocol != listeners.protocols.end() && protocol->second == kPlaintext,
        {names, "listener.security.protocol.map"},
        "Each name in {0} must be PLAINTEXT in {1}, because Brokerlab has no TLS or SASL.");
    node.require(!node.has_role("controller") || find_listener(listeners.bound, name) != nullptr,
                 {names, "listeners"},
                 "This node is a controller, so each name in {0} must also be in {1}, as in "
                 "CONTROLLER://:9093.");
  }
  node.require(
      node.has_role("controller") || std::ranges::none_of(listeners.bound, is_for_controllers),
      {"listeners", names}, "This node is only a broker, so {0} must have no name of {1}.");
  node.require(node.has_role("broker") || std::ranges::all_of(listeners.bound, is_for_controllers),
               {"listeners", names},
               "This node is only a controller, so each name in {0} must be in {1}.");
  node.require(
      !node.has_role("broker") || !is_for_controllers(ListenerAddress{listeners.inter_broker}),
      {"inter.broker.listener.name", names}, "{0} must not be one of {1}.");
}

void review_listener_list(Review& broker, const std::string& key, const ListenerAddresses& list,
                          const Listeners& all) {
  const std::string map_key = "listener.security.protocol.map";
  for (const auto& [name, endpoint] : list) {
    const auto protocol = all.protocols.find(name);
    if (protocol == all.protocols.end()) {
      broker.found.push_back({{map_key, key},
                              fmt::format("The listener {0} in {1} has no protocol. Add "
                                          "{0}:PLAINTEXT to {2}.",
                                          name, key, map_key)});
    } else if (protocol->second != kPlaintext) {
      broker.found.push_back(
          {{map_key, key},
           fmt::format("The listener {} uses {}, but Brokerlab has no TLS or SASL. Make it a "
                       "PLAINTEXT listener, or let `ctl up --config FILE` translate the file.",
                       name, protocol->second)});
    }
    broker.require(std::ranges::count(list, name, &ListenerAddress::name) == 1, {key},
                   "Each listener in {0} needs a name of its own.");
  }
}

void review_listeners(Review& broker, const Listeners& listeners) {
  const std::string advertised =
      broker.text("advertised.listeners").empty() ? "listeners" : "advertised.listeners";
  if (broker.is_kraft()) review_controller_listeners(broker, listeners);
  review_listener_list(broker, "listeners", listeners.bound, listeners);
  if (advertised != "listeners")
    review_listener_list(broker, advertised, listeners.advertised, listeners);
  for (const ListenerAddress& listener : listeners.bound) {
    const auto has_same_port = [&](const ListenerAddress& other) {
      return other.endpoint.port == listener.endpoint.port;
    };
    broker.require(
        listener.endpoint.port == 0 || std::ranges::count_if(listeners.bound, has_same_port) == 1,
        {"listeners"}, "Each listener in {0} needs a port of its own.");
  }
  for (const auto& [name, endpoint] : listeners.advertised) {
    const bool is_for_clients = broker.has_role("broker") && !listeners.is_for_controllers({name});
    broker.require(find_listener(listeners.bound, name) != nullptr || !is_for_clients,
                   {advertised, "listeners"}, "Each name in {0} must also be in {1}.");
    const bool is_implied = advertised == "listeners" && listeners.is_for_controllers({name});
    broker.require(endpoint.host != "0.0.0.0" || is_implied, {advertised},
                   "Clients cannot connect to 0.0.0.0, which {0} gives them. Set "
                   "advertised.listeners to an address that they can reach.");
  }

  const std::string inter_broker = "inter.broker.listener.name";
  const std::string protocol = "security.inter.broker.protocol";
  const std::string control_plane = "control.plane.listener.name";
  const auto is_advertised = [&](const std::string& name) {
    return find_listener(listeners.advertised, name) != nullptr;
  };
  broker.require(!broker.has(inter_broker) || !broker.has(protocol), {inter_broker, protocol},
                 "Set {0} or {1}, but not both.");
  broker.require(broker.text(protocol) == kPlaintext, {protocol},
                 "{0} must be PLAINTEXT, because Brokerlab has no TLS or SASL.");
  broker.require(is_advertised(listeners.inter_broker) || !broker.has_role("broker"),
                 {inter_broker, advertised},
                 "{0} must name one of {1}. Brokers use that listener to reach each other.");
  if (!broker.is_kraft() && broker.has(control_plane)) {
    broker.require(is_advertised(listeners.control_plane), {control_plane, advertised},
                   "{0} must name one of {1}.");
    broker.require(listeners.control_plane != listeners.inter_broker, {control_plane, inter_broker},
                   "{0} needs a listener of its own, which is not that of {1}.");
  }
  const std::string early = broker.text("early.start.listeners");
  for (const std::string_view name : items_in(early)) {
    broker.require(name.empty() || find_listener(listeners.bound, name) != nullptr,
                   {"early.start.listeners", "listeners"},
                   "Each name in {0} must be in capitals, and must also be in {1}.");
  }
}

void review_connections(Review& broker) {
  broker.require_at_most("replica.fetch.wait.max.ms", "replica.lag.time.max.ms",
                         "waiting followers would look late");
  broker.require_at_most("replica.fetch.wait.max.ms", "replica.socket.timeout.ms",
                         "waiting fetches would time out");
  if (broker.number("queued.max.request.bytes") > 0) {
    broker.require_at_most("socket.request.max.bytes", "queued.max.request.bytes");
  }
  const std::string per_host = "max.connections.per.ip";
  broker.require(broker.number(per_host) > 0 || !broker.text(per_host + ".overrides").empty(),
                 {per_host, per_host + ".overrides"}, "{0} lets nobody in, unless {1} is set.");
  const std::string idle = "connections.max.idle.ms";
  const std::string delay = "connection.failed.authentication.delay.ms";
  broker.require(broker.number(idle) < 0 || broker.number(idle) > broker.number(delay),
                 {idle, delay}, "{0} must be above {1}, or -1 for no limit.");
}

// Records have had their present format since 0.11.
void review_versions(Review& broker) {
  const auto is_ancient = [&](const std::string& name) {
    return broker.text(name).starts_with("0.") && !broker.text(name).starts_with("0.11.");
  };
  const std::string protocol = "inter.broker.protocol.version";
  if (!is_ancient(protocol)) return;
  broker.require(is_ancient("log.message.format.version"), {protocol, "log.message.format.version"},
                 "{0} is too old for {1}.");
}

void review_groups(Review& broker) {
  const std::string protocols = "group.coordinator.rebalance.protocols";
  broker.require(broker.text(protocols).find("classic") != std::string::npos, {protocols},
                 "{0} must include classic.");
  if (!broker.is_kraft())
    broker.require_at_most("offsets.commit.required.acks", "offsets.topic.replication.factor");
  const auto require_within_bounds = [&](const std::string& kind, const std::string& span) {
    broker.require_at_most(kind + "min." + span, kind + span);
    broker.require_at_most(kind + span, kind + "max." + span);
  };
  for (const char* kind : {"group.consumer.", "group.share."}) {
    require_within_bounds(kind, "heartbeat.interval.ms");
    require_within_bounds(kind, "session.timeout.ms");
  }
  require_within_bounds("group.share.", "record.lock.duration.ms");
}

// With tiered storage, a broker keeps only a part of a log itself. -2 stands for all of it.
void review_local_retention(Review& settings, const std::string& prefix) {
  for (const char* limit : {"retention.ms", "retention.bytes"}) {
    const std::string whole = prefix + limit;
    const std::string local = prefix + "local." + limit;
    if (settings.number(whole) < 0) continue;
    settings.require(settings.number(local) != -1, {local, whole},
                     "{0} is no limit, but must not be above {1}.");
    settings.require_at_most(local, whole);
  }
}

Review review_broker(const Properties& settings) {
  Review broker(with_synonyms(settings));
  broker.is_kraft() ? review_kraft_identity(broker, settings) : review_identity(broker);
  review_listeners(broker, read_listeners(settings));
  review_connections(broker);
  if (!broker.is_kraft()) review_versions(broker);
  review_groups(broker);
  broker.require(broker.number("log.retention.ms") != 0, {"log.retention.ms"},
                 "{0}, which may also be given in minutes or hours, must be at least 1, or -1 for "
                 "no limit.");
  const std::int64_t threads = broker.number("log.cleaner.threads");
  broker.require(threads > 0 && broker.number("log.cleaner.dedupe.buffer.size") / threads > 1 << 20,
                 {"log.cleaner.threads", "log.cleaner.dedupe.buffer.size"},
                 "{0} must be at least 1, and each thread needs more than 1 MiB of {1}.");
  return broker;
}

}  // namespace

Conflicts conflicts_at_start(const Properties& settings) {
  Review broker = review_broker(settings);
  broker.require_at_most("log.cleaner.min.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms");
  broker.require(broker.number("log.flush.interval.ms") >= 0,
                 {"log.flush.interval.ms", "log.flush.scheduler.interval.ms"},
                 "{0}, whose default is {1}, must be at least 0.");
  if (broker.flag("remote.log.storage.system.enable")) review_local_retention(broker, "log.");
  return broker.found;
}

Conflicts conflicts_of_change(const Properties& before, const Properties& after) {
  const Review old(before);
  Review broker = review_broker(after);
  review_local_retention(broker, "log.");
  for (const char* limit : {"max.connections", "max.connection.creation.rate"}) {
    broker.require(!broker.has(limit) || broker.number(limit) > 0, {limit},
                   "{0} must be at least 1.");
  }
  for (const char* pool :
       {"num.io.threads", "num.network.threads", "num.replica.fetchers",
        "num.recovery.threads.per.data.dir", "background.threads", "log.cleaner.threads"}) {
    const std::int64_t was = old.number(pool);
    const std::int64_t wanted = broker.number(pool);
    const std::int64_t min = std::max<std::int64_t>(was / 2, 1);
    broker.require(wanted == was || (wanted >= min && wanted <= 2 * was), {pool},
                   fmt::format("{{0}} can at most be halved or doubled in one step, so it must be "
                               "from {} to {}.",
                               min, 2 * was));
  }
  return broker.found;
}

Conflicts conflicts_of_topic(const Properties& overrides, const Properties& broker_settings) {
  const Review broker(with_synonyms(broker_settings));
  Properties merged = overrides;
  for (const char* name :
       {"min.compaction.lag.ms", "max.compaction.lag.ms", "cleanup.policy", "retention.ms",
        "retention.bytes", "local.retention.ms", "local.retention.bytes"}) {
    merged.emplace(name, broker.text(std::string(find_any_topic_key(name)->name)));
  }
  Review topic(merged, find_any_topic_key, mode_of(broker_settings));
  topic.require_at_most("min.compaction.lag.ms", "max.compaction.lag.ms");
  for (const char* name : {"remote.log.copy.disable", "remote.log.delete.on.disable"}) {
    topic.require(topic.is_kraft() || !topic.flag(name), {name},
                  "{0} needs KRaft mode, and this is ZooKeeper mode.");
  }
  const std::string remote = "remote.storage.enable";
  if (!topic.flag(remote)) return topic.found;
  topic.require(broker.flag("remote.log.storage.system.enable"), {remote},
                "{0} needs brokers that were started with remote.log.storage.system.enable=true.");
  topic.require(topic.text("cleanup.policy").find("compact") == std::string::npos,
                {remote, "cleanup.policy"}, "{0} does not go with {1}.");
  review_local_retention(topic, "");
  return topic.found;
}

}  // namespace brokerlab
