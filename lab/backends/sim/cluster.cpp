#include "lab/backends/sim/cluster.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/kraft/metadata/loader.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/server/node.h"
#include "brokerd/zookeeper/read_image.h"
#include "lab/cluster/lab_settings.h"
#include "lab/command/table.h"

namespace brokerlab::sim {
namespace {

constexpr std::int32_t kControllerPort = 9091;  // A broker's port begins at 9092, and only rises.

}  // namespace

struct Cluster::Running {
  Running(World& world, Drive& drive, const BrokerConfig& config)
      : host(world, config.id, drive,
             config.quorum ? Duration::zero() : io::registry_tick(config.properties)),
        broker(host.platform(), config) {}
  // The loop ends first, so that the broker's destructors change nothing.
  ~Running() { host.loop.end(); }

  Host host;
  Node broker;
  bool has_crashed = false;  // In the middle of a task, where its state is half changed.
};

Cluster::Cluster(World& world) : world_(world), clients_(world, kClients, clients_drive_) {
  clients_.loop.after_task = [this] { after_task(clients_, nullptr); };
}

Cluster::~Cluster() = default;

void Cluster::form_quorum(const BrokerList& voters, bool are_brokers, std::string cluster_id) {
  voters_ = voters;
  cluster_id_ = std::move(cluster_id);
  world_.voters = {.are_brokers = are_brokers};
  for (const BrokerId id : voters) {
    world_.voters.ids.push_back(raw(id));
    world_.controller_ports[id] = {actor_name(id), kControllerPort};
  }
}

Cluster::Machine& Cluster::add(BrokerId id, Properties settings) {
  ids_.insert(std::ranges::lower_bound(ids_, id), id);
  Machine& added = machines_[id] = {std::move(settings)};
  if (!is_broker(id)) added.port = kControllerPort;
  on_add(id, added);
  return added;
}

Properties Cluster::server_properties(BrokerId id) const {
  Properties properties = machines_.at(id).settings;
  properties["log.dirs"] = actor_name(id);
  std::vector<std::string> listeners;
  if (is_broker(id)) listeners.push_back("PLAINTEXT://" + to_string(address_of(id).endpoint));
  if (mode() == ClusterMode::kZooKeeper) {
    properties["broker.id"] = std::to_string(raw(id));
    properties["zookeeper.connect"] = "memory";
  } else {
    std::vector<std::string> voters;
    for (const auto& [voter, endpoint] : world_.controller_ports) {
      voters.push_back(fmt::format("{}@{}", voter, to_string(endpoint)));
      if (voter == id)
        listeners.push_back(fmt::format("{}://{}", lab::kControllerListener, to_string(endpoint)));
    }
    properties["lab.folder"] = "memory";
    properties["controller.quorum.voters"] = lab::join(voters, ",");
  }
  properties["listeners"] = lab::join(listeners, ",");
  return properties;
}

void Cluster::format_if_empty(BrokerId id) {
  auto& file = machine(id).drive.files[kMetaPropertiesFile];
  if (file) return;
  const std::string text = format_meta_properties(
      {.broker = id, .cluster = cluster_id_, .directory = world_.dice.uuid()});
  file = std::make_shared<Drive::Contents>(Drive::Contents{text, text.size()});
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
  if (mode() == ClusterMode::kKraft) format_if_empty(id);
  const Properties properties = server_properties(id);
  Running& process = *(running_[id] = std::make_unique<Running>(world_, home.drive,
                                                                parse_broker_config(properties)));
  process.host.loop.after_task = [this, &process] {
    after_task(process.host, process.broker.replicas());
  };
  if (mode() == ClusterMode::kKraft)
    process.host.loop.while_stalled = [&process] { process.broker.keep_session_alive(); };
  process.host.loop.on_crash = [&process, crash = process.host.loop.on_crash] {
    process.has_crashed = true;
    crash();
  };
  process.host.on_exit = [this, id, &process](const std::string& failure) {
    if (!process.has_crashed) machine(id).last_view = process.broker.view();
    machine(id).failure = failure;
    last_exit_ms_ = clients_.loop.unix_time_ms();
    world_.scheduler.after(Duration::zero(), lifetime_.guard([this, id] {
      const auto ended = running_.find(id);
      if (ended == running_.end() || find(id) != nullptr) return;
      if (ended->second->has_crashed) machine(id).last_view = ended->second->broker.view();
      running_.erase(ended);
    }));
  };
  process.host.loop.run([this, &process, id, cause] {
    process.broker.start(cause);
    if (process.broker.raft() != nullptr) on_raft_start(id, *process.broker.raft());
  });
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

const Node* Cluster::node(BrokerId id) const {
  return find(id) != nullptr ? &find(id)->broker : nullptr;
}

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

MetadataImage Cluster::image() const {
  if (mode() == ClusterMode::kZooKeeper) return zookeeper::read_image(world_.registry.tree());
  const kraft::MetadataLoader* furthest = nullptr;
  for (const BrokerId id : ids_) {
    const kraft::MetadataLoader* const loader = node(id) != nullptr ? node(id)->loader() : nullptr;
    if (loader != nullptr && (furthest == nullptr || loader->end() > furthest->end()))
      furthest = loader;
  }
  return furthest != nullptr ? furthest->image().metadata() : MetadataImage();
}

}  // namespace brokerlab::sim
