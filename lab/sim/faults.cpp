#include "lab/sim/faults.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/wire/create_topics.h"
#include "brokerd/wire/delete_topics.h"
#include "brokerd/wire/elect_leaders.h"
#include "brokerd/wire/reassignments.h"

namespace brokerlab::sim {
namespace {

// What an act may aim at.
struct Aim {
  Cluster& cluster;
  World& world;
  const std::vector<TopicPartition>& partitions;
  TopicPartition partition;
  BrokerId broker;

  void announce(std::string_view act) const {
    cluster.announce("order", fmt::format("{} broker {}", act, broker));
  }
  [[nodiscard]] BrokerId any_broker() const {
    return cluster.ids()[world.dice.below(cluster.ids().size())];
  }
};

void heal(Cluster& cluster) {
  cluster.announce("order", "heal");
  cluster.world().fabric.heal();
  cluster.world().registry.heal();
}

void cut_one_link(const Aim& aim) {
  const BrokerId opener = aim.any_broker();
  aim.announce(fmt::format("cut broker {} from", opener));
  aim.world.fabric.cut(opener, aim.broker);
}

void cut_inbound(const Aim& aim) {
  aim.announce("cut all connections to");
  aim.world.fabric.cut(kClients, aim.broker);
  for (const BrokerId other : aim.cluster.ids()) aim.world.fabric.cut(other, aim.broker);
}

void cut_registry(const Aim& aim) {
  aim.announce("cut the registry from");
  aim.world.registry.cut(aim.broker);
}

// Clients still reach it, so it goes on taking writes as a deposed leader.
void isolate(const Aim& aim) {
  aim.announce("isolate");
  aim.world.registry.cut(aim.broker);
  for (const BrokerId other : without(aim.cluster.ids(), aim.broker)) {
    aim.world.fabric.cut(other, aim.broker);
    aim.world.fabric.cut(aim.broker, other);
  }
}

void break_connections(const Aim& aim) {
  aim.announce("reset the connections of");
  aim.world.fabric.break_connections(aim.broker);
}

void begin_outage(const Aim& aim) {
  aim.cluster.announce("order", "registry outage");
  aim.world.registry.begin_outage();
}

void depose_controller(const Aim& aim) {
  const EventId cause = aim.cluster.announce("order", "delete /controller");
  aim.world.registry.apply({.ops = {delete_node(znode::kController)}, .cause = cause});
}

// As if a broker that is down had gone by a power cut. In an ISR, that could cost committed
// records.
void take_unsynced_data(const Aim& aim) {
  for (const BrokerId broker : aim.cluster.ids()) {
    const auto is_relied_on = [&](const TopicPartition& partition) {
      return contains(aim.cluster.state(partition)->isr, broker);
    };
    if (aim.cluster.is_running(broker) || aim.cluster.is_registered(broker)) continue;
    if (std::ranges::any_of(aim.partitions, is_relied_on)) continue;
    aim.cluster.announce("order", fmt::format("take the unsynced data of broker {}", broker));
    aim.cluster.drive(broker).lose_power(aim.world.dice);
  }
}

void elect_preferred_leaders(const Aim& aim) {
  const EventId cause = aim.cluster.announce("order", "elect the preferred leaders");
  aim.cluster.ask(aim.cluster.controller(), wire::ElectLeadersRequest{.cause = cause});
}

// Never in the middle of a move: Kafka lets that drop the only replica that is in sync.
void reassign_partition(const Aim& aim) {
  const auto controller = aim.cluster.view(aim.cluster.controller());
  if (!controller || aim.cluster.assignment(aim.partition).is_moving()) return;
  BrokerList target;
  for (const std::size_t size = 2 + aim.world.dice.below(2); target.size() < size;) {
    const BrokerId broker = aim.any_broker();
    if (!contains(target, broker)) target.push_back(broker);
  }
  const EventId cause = aim.cluster.announce(
      "order", fmt::format("move {} to {}", to_string(aim.partition), to_string(target)));
  const wire::AlterPartitionReassignmentsRequest request{
      .topics = {{aim.partition.topic, {{aim.partition.index, target}}}}, .cause = cause};
  // A request that was left on its way could arrive in the middle of the next move.
  if (!aim.cluster.ask(controller->id, request)) aim.cluster.kill(controller->id);
}

void create_or_delete_topic(const Aim& aim) {
  const std::string name = "passing";
  const BrokerId controller = aim.cluster.controller();
  if (aim.world.registry.tree().find(znode::topic(name)) != nullptr) {
    const EventId cause = aim.cluster.announce("order", "delete " + name);
    aim.cluster.ask(controller, wire::DeleteTopicsRequest{.topics = {{name}}, .cause = cause});
  } else {
    const EventId cause = aim.cluster.announce("order", "create " + name);
    aim.cluster.ask(controller, wire::CreateTopicsRequest{
                                    .topics = {{name, 2, 2}}, .timeout_ms = 0, .cause = cause});
  }
}

struct Act {
  std::size_t weight;
  void (*play)(const Aim&);
};

constexpr Act kActs[] = {
    {4, [](const Aim& aim) { aim.cluster.kill(aim.broker); }},
    {3, [](const Aim& aim) { aim.cluster.stop(aim.broker); }},
    {3, [](const Aim& aim) { aim.cluster.pause(aim.broker); }},
    {2,
     [](const Aim& aim) {
       aim.cluster.fail_disk(aim.broker, std::int64_t(aim.world.dice.below(20)));
     }},
    {2, cut_one_link},
    {1, cut_inbound},
    {2, cut_registry},
    {2, isolate},
    {2, break_connections},
    {1, begin_outage},
    {2, depose_controller},
    {4, take_unsynced_data},
    {2, elect_preferred_leaders},
    {2, reassign_partition},
    {4, create_or_delete_topic},
    {6, [](const Aim& aim) { aim.cluster.start(aim.any_broker()); }},
    {4, [](const Aim& aim) { aim.cluster.resume(aim.any_broker()); }},
    {4, [](const Aim& aim) { heal(aim.cluster); }},
    {6, [](const Aim& aim) { repair_all(aim.cluster); }},
};

}  // namespace

void act_at_random(Cluster& cluster, const std::vector<TopicPartition>& partitions) {
  Dice& dice = cluster.world().dice;
  Aim aim{cluster, cluster.world(), partitions, partitions[dice.below(partitions.size())]};
  // Leaders and the controller are where the harm is done.
  const BrokerId victims[] = {aim.any_broker(), cluster.state(aim.partition)->leader,
                              cluster.controller()};
  aim.broker = victims[dice.below(std::size(victims))];
  if (aim.broker == kNoBroker) aim.broker = victims[0];
  std::vector<const Act*> urn;
  for (const Act& act : kActs) urn.insert(urn.end(), act.weight, &act);
  urn[dice.below(urn.size())]->play(aim);
}

void repair_all(Cluster& cluster) {
  heal(cluster);
  for (const BrokerId broker : cluster.ids()) {
    cluster.resume(broker);
    cluster.start(broker);
  }
}

}  // namespace brokerlab::sim
