#include "lab/backends/sim/cluster.h"

#include <algorithm>

#include "brokerd/server/broker.h"
#include "brokerd/zookeeper/read_image.h"

namespace brokerlab::sim {

struct Cluster::Running {
  Running(World& world, Drive& drive, const BrokerConfig& config)
      : host(world, config.id, drive, io::registry_tick(config.properties)),
        broker(host.platform(), config) {}
  // The loop ends first, so that the broker's destructors change nothing.
  ~Running() { host.loop.end(); }

  Host host;
  Broker broker;
};

Cluster::Cluster(World& world) : world_(world), clients_(world, kClients, clients_drive_) {
  clients_.loop.after_task = [this] { after_task(clients_, nullptr); };
}

Cluster::~Cluster() = default;

Cluster::Machine& Cluster::add(BrokerId id, Properties settings) {
  ids_.insert(std::ranges::lower_bound(ids_, id), id);
  Machine& added = machines_[id] = {std::move(settings)};
  on_add(id, added);
  return added;
}

void Cluster::start(BrokerId id, EventId cause) {
  if (find(id) != nullptr) return;
  if (last_exit_ms_ &&
      std::ranges::none_of(ids_, [&](BrokerId each) { return find(each) != nullptr; })) {
    world_.time_off.add({*last_exit_ms_, clients_.loop.unix_time_ms()});
  }
  running_.erase(id);
  Machine& home = machine(id);
  ++home.starts;
  home.failure.clear();
  Properties properties = home.settings;
  properties["broker.id"] = std::to_string(raw(id));
  properties["listeners"] = "PLAINTEXT://" + to_string(address_of(id).endpoint);
  properties["log.dirs"] = actor_name(id);
  properties["zookeeper.connect"] = "memory";
  Running& process = *(running_[id] = std::make_unique<Running>(world_, home.drive,
                                                                parse_broker_config(properties)));
  process.host.loop.after_task = [this, &process] {
    after_task(process.host, process.broker.replicas());
  };
  process.host.on_exit = [this, id](const std::string& failure) {
    machine(id).failure = failure;
    last_exit_ms_ = clients_.loop.unix_time_ms();
    world_.scheduler.after(Duration::zero(), lifetime_.guard([this, id] {
      if (find(id) == nullptr) running_.erase(id);
    }));
  };
  process.host.loop.run([&process, cause] { process.broker.start(cause); });
}

void Cluster::stop(BrokerId id, EventId cause) {
  if (Running* process = find(id))
    process->host.loop.run([=] { process->broker.shut_down(cause); });
}

void Cluster::stop_unannounced(BrokerId id, EventId cause) {
  if (Running* process = find(id))
    process->host.loop.run([=] { process->broker.stop_unannounced(cause); });
}

void Cluster::kill(BrokerId id) {
  if (Running* process = find(id)) process->host.exit("");
  running_.erase(id);
}

BrokerInfo Cluster::address_of(BrokerId id) const {
  return {.id = id, .endpoint = {actor_name(id), machines_.at(id).port}};
}

Cluster::Running* Cluster::find(BrokerId id) const {
  const auto process = running_.find(id);
  if (process == running_.end() || process->second->host.loop.has_ended()) return nullptr;
  return process->second.get();
}

Host* Cluster::host(BrokerId id) const { return find(id) != nullptr ? &find(id)->host : nullptr; }

const ReplicaManager* Cluster::replicas(BrokerId id) const {
  return find(id) != nullptr ? find(id)->broker.replicas() : nullptr;
}

const GroupCoordinator* Cluster::groups(BrokerId id) const {
  return find(id) != nullptr ? find(id)->broker.groups() : nullptr;
}

std::optional<BrokerView> Cluster::view(BrokerId id) const {
  if (find(id) == nullptr) return std::nullopt;
  return find(id)->broker.view();
}

MetadataImage Cluster::image() const { return zookeeper::read_image(world_.registry.tree()); }

}  // namespace brokerlab::sim
