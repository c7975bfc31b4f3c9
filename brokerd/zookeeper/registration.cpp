#include "brokerd/zookeeper/registration.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "brokerd/base/text.h"
#include "brokerd/config/settings.h"

namespace brokerlab::zookeeper {
namespace {

using Registered = std::function<void(const RegistrationResult&)>;

std::optional<Endpoint> shared_address(const BrokerInfo& one, const BrokerInfo& other) {
  for (const ListenerAddress& listener : one.listeners) {
    if (std::ranges::count(other.listeners, listener.endpoint, &ListenerAddress::endpoint) > 0)
      return listener.endpoint;
  }
  return std::nullopt;
}

// Kafka, too, lets such a broker register. `named` has the listeners that have had their warning.
void warn_of_missing_listeners(Journal& journal, const BrokerInfo& one, const BrokerInfo& other,
                               std::set<std::string>& named) {
  for (const ListenerAddress& listener : one.listeners) {
    if (find_listener(other.listeners, listener.name) != nullptr) continue;
    if (!named.insert(listener.name).second) continue;
    journal.warn(fmt::format(
        "Broker {0} has a listener named {1}, and broker {2} has none. Clients and brokers that "
        "use {1} cannot reach broker {2}. Give all brokers the same names of listeners.",
        one.id, listener.name, other.id));
  }
}

void create_broker_node(Platform platform, const BrokerInfo& self, EventId cause,
                        const Registered& done) {
  const std::string path = znode::broker(self.id);
  const auto on_outcome = [=](const shm::Outcome& outcome) {
    if (outcome.code == shm::Code::kOk) return done({BrokerEpoch{outcome.results[0].stat.czxid}});
    if (outcome.code == shm::Code::kSessionExpired)
      return register_broker(platform, self, cause, done);
    done({.refusal = fmt::format("the registry answered {} for {}. Another process has this id, or "
                                 "a killed one's session has yet to expire. Wait for that, or "
                                 "choose another broker.id. If somebody has made that znode by "
                                 "hand, delete it.",
                                 name_of(outcome.code), path)});
  };
  platform.registry.write(
      {create_ephemeral(path, znode::encode_broker(self, platform.clock.unix_time_ms()))}, cause,
      on_outcome);
}

}  // namespace

Duration connection_timeout(const Properties& properties) {
  constexpr const char* kKey = "zookeeper.connection.timeout.ms";
  return Settings(properties)
      .milliseconds(properties.contains(kKey) ? kKey : "zookeeper.session.timeout.ms");
}

void find_or_create_cluster(Platform platform, const std::function<void()>& on_answer,
                            const std::function<void(const std::string&)>& done) {
  std::vector<Read> reads;
  for (const std::string& path : znode::skeleton()) reads.push_back({path});
  reads.push_back({znode::kClusterId});
  platform.registry.read(reads, [=](const Readings& nodes) {
    on_answer();
    std::vector<shm::Op> ops;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!nodes[i].exists) ops.push_back(create_node(reads[i].path));
    }
    if (ops.empty()) return done(znode::parse_cluster_id(nodes.back().data).value_or(""));
    if (!nodes.back().exists)
      ops.back().data = znode::encode_cluster_id(to_string(platform.random.uuid()));
    // Another broker may create them first. In both cases the next read finds them.
    platform.registry.write(std::move(ops), EventId::kNone, [=](const shm::Outcome& /*outcome*/) {
      find_or_create_cluster(platform, on_answer, done);
    });
  });
}

void register_broker(Platform platform, const BrokerInfo& self, EventId cause,
                     const Registered& done) {
  platform.registry.read(
      {{znode::kBrokerIds, Read::What::kChildren}}, [=](const Readings& listing) {
        BrokerList others;
        std::vector<Read> reads;
        for (const std::string& name : listing[0].children) {
          const auto id = static_cast<BrokerId>(parse_integer(name).value_or(raw(self.id)));
          if (id == self.id) continue;
          others.push_back(id);
          reads.push_back({znode::broker(id)});
        }
        platform.registry.read(std::move(reads), [=](const Readings& nodes) {
          std::set<std::string> named;
          for (std::size_t i = 0; i < nodes.size(); ++i) {
            const auto other = znode::parse_broker(others[i], nodes[i].data, 0);
            if (!other) continue;
            if (const std::optional<Endpoint> taken = shared_address(self, *other)) {
              return done(
                  {.refusal = fmt::format("broker {} is registered at {}. Choose another port.",
                                          other->id, to_string(*taken))});
            }
            warn_of_missing_listeners(platform.journal, self, *other, named);
            warn_of_missing_listeners(platform.journal, *other, self, named);
          }
          create_broker_node(platform, self, cause, done);
        });
      });
}

}  // namespace brokerlab::zookeeper
