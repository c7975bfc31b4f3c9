#include "lab/sim/cluster.h"

#include <fmt/core.h>

#include "brokerd/server/broker.h"
#include "brokerd/wire/create_topics.h"
#include "lab/cluster/timing.h"

namespace brokerlab::sim {

struct Cluster::Running {
  Running(World& world, Drive& drive, const BrokerConfig& config)
      : host(world, config.id, drive), broker(host.platform(), config) {}
  ~Running() { host.loop.end(); }  // First, so that the broker's destructors change nothing.

  Host host;
  Broker broker;
};

Cluster::Cluster(World& world, int size, const Properties& settings)
    : world_(world), settings_(settings), clients_(world, kClients, drives_[kClients]) {
  settings_.merge(lab::timing_settings("fast"));
  for (int id = 1; id <= size; ++id) start(ids_.emplace_back(BrokerId{id}));
}

Cluster::~Cluster() = default;

void Cluster::start(BrokerId id) {
  if (is_running(id)) return;
  running_.erase(id);
  Properties properties = settings_;
  properties["broker.id"] = std::to_string(raw(id));
  properties["listeners"] = "PLAINTEXT://" + to_string(address_of(id).endpoint);
  properties["log.dirs"] = actor_name(id);
  properties["zookeeper.connect"] = "memory";
  Running& process = *(
      running_[id] = std::make_unique<Running>(world_, drive(id), parse_broker_config(properties)));
  process.host.on_exit = [this, id] {
    world_.scheduler.after(Duration::zero(), lifetime_.guard([this, id] {
      if (!is_running(id)) running_.erase(id);
    }));
  };
  process.host.loop.run([&, cause = order("start", id)] { process.broker.start(cause); });
}

void Cluster::stop(BrokerId id) {
  Running* process = find(id);
  if (process == nullptr) return;
  process->host.loop.run(
      [process, cause = order("stop", id)] { process->broker.shut_down(cause); });
}

void Cluster::kill(BrokerId id) {
  if (is_running(id)) order("kill", id);
  running_.erase(id);
}

void Cluster::pause(BrokerId id) {
  if (!is_running(id) || find(id)->host.loop.is_paused()) return;
  order("pause", id);
  find(id)->host.loop.pause();
}

void Cluster::resume(BrokerId id) {
  if (!is_running(id) || !find(id)->host.loop.is_paused()) return;
  order("resume", id);
  find(id)->host.loop.resume();
}

void Cluster::fail_disk(BrokerId id, std::int64_t after_changes) {
  if (!is_running(id)) return;
  order("fail the disk of", id);
  find(id)->host.disk.fail_after(after_changes);
}

EventId Cluster::announce(const std::string& kind, const std::string& text) {
  return world_.chronicle.record("sim", {.kind = kind, .text = text});
}

EventId Cluster::order(const std::string& verb, BrokerId id) {
  return announce("order", fmt::format("{} broker {}", verb, id));
}

bool Cluster::create_topic(const std::string& name, const std::vector<BrokerList>& replicas) {
  wire::CreateTopicsRequest request{.topics = {{name}}};
  for (std::int32_t index = 0; index < std::ssize(replicas); ++index) {
    request.topics[0].assignments.push_back({index, replicas[index]});
  }
  const auto is_formed = [this] {
    const auto seen = view(controller());
    return seen && seen->is_controller && seen->live_brokers == ids_;
  };
  if (!world_.scheduler.run_until(is_formed, 5 * kAnswerWaitMax)) return false;
  const auto response = ask(controller(), request);
  return response && response->topics.at(0).error == Error::kNone;
}

BrokerInfo Cluster::address_of(BrokerId id) {
  return {.id = id, .endpoint = {actor_name(id), 9092}};
}

Cluster::Running* Cluster::find(BrokerId id) const {
  const auto process = running_.find(id);
  if (process == running_.end() || process->second->host.loop.has_ended()) return nullptr;
  return process->second.get();
}

bool Cluster::is_running(BrokerId id) const { return find(id) != nullptr; }

std::optional<BrokerView> Cluster::view(BrokerId id) const {
  if (!is_running(id)) return std::nullopt;
  return find(id)->broker.view();
}

bool Cluster::is_registered(BrokerId id) const {
  return world_.registry.tree().find(znode::broker(id)) != nullptr;
}

BrokerId Cluster::controller() const {
  const Reading node = reading_of(world_.registry.tree(), {znode::kController});
  return node.exists ? znode::parse_controller(node.data).value_or(kNoBroker) : kNoBroker;
}

std::optional<LeaderAndIsr> Cluster::state(const TopicPartition& partition) const {
  const Reading node = reading_of(world_.registry.tree(), {znode::partition_state(partition)});
  return znode::parse_partition_state(node.data, node.stat.version);
}

Assignment Cluster::assignment(const TopicPartition& partition) const {
  const Reading node = reading_of(world_.registry.tree(), {znode::topic(partition.topic)});
  const auto topic = znode::parse_topic(node.data);
  return topic ? topic->partitions.at(partition.index) : Assignment{};
}

}  // namespace brokerlab::sim
