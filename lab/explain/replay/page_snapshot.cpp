#include "lab/explain/replay/page_snapshot.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/trouble.h"
#include "lab/explain/audit/outside_report.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kPartitionsDrawnMax = 120;  // Those in trouble come first.

// In KRaft mode: the active controller, or any voter while there is none.
bool reaches_metadata(const Snapshot& cluster, BrokerId broker) {
  if (!cluster.is_kraft()) return cluster.faults.reaches_registry(raw(broker));
  if (cluster.controller != kNoBroker)
    return cluster.reaches_controller(broker, cluster.controller);
  return std::ranges::any_of(
      cluster.voters(), [&](BrokerId voter) { return cluster.reaches_controller(broker, voter); });
}

// It adds the troubles that no broker reports, because they lie in the network.
PartitionTrouble drawn_trouble(const Snapshot& cluster, const PartitionStatus& partition) {
  const PartitionTrouble reported = trouble_of(cluster, partition);
  if (reported.grave) return reported;
  const shm::Party leader = raw(partition.leader());
  if (cluster.faults.find_cut(shm::kClients, leader) != nullptr) return {"UNREACHABLE", true};
  const auto cannot_fetch = [&](BrokerId member) {
    const BrokerStatus* const follower = cluster.find(member);
    return raw(member) != leader &&
           (follower == nullptr || follower->state != ProcessState::kRunning ||
            cluster.faults.find_cut(raw(member), leader) != nullptr);
  };
  const bool waits = partition.state && std::ranges::any_of(partition.state->isr, cannot_fetch);
  return waits ? PartitionTrouble{"WAITS FOR ISR"} : reported;
}

Json drawn_voter(const Snapshot& cluster, const BrokerStatus& voter) {
  const QuorumView* const view = voter.quorum();
  const auto if_known = [](Offset offset) { return offset == kNoOffset ? Json() : Json(offset); };
  BrokerList unreached = cluster.voters();
  std::erase_if(unreached, [&](BrokerId other) {
    return other == voter.id || cluster.reaches_controller(voter.id, other);
  });
  const Json belief = view == nullptr
                          ? Json()
                          : Json::object({{"role", quorum_role_name(voter, *view)},
                                          {"epoch", view->epoch},
                                          {"leader", id_or_null(view->leader)},
                                          {"voted_for", id_or_null(view->voted_for)},
                                          {"high_watermark", if_known(view->high_watermark)},
                                          {"end", if_known(view->log_end)}});
  return Json::object({{"id", voter.id},
                       {"process", name_of(voter.state)},
                       {"is_broker", voter.is_broker},
                       {"cannot_reach", unreached},
                       {"faults", describe_faults(cluster.faults, voter.id, voters_of(cluster))},
                       {"belief", belief}});
}

Json drawn_session(const Snapshot& cluster, const shm::SessionStatus& session, bool is_renewed) {
  return Json::object({{"left_ms", session.left / Milliseconds(1)},
                       {"timeout_ms", session.timeout / Milliseconds(1)},
                       {"ending", !is_renewed && !cluster.sessions_stand_still()}});
}

Json drawn_client_session(const Snapshot& cluster, const ClientSessionStatus& client) {
  std::vector<std::string> nodes = client.first_nodes;
  for (std::string& path : nodes) path = printable(path);
  return Json::object({{"owner", printable(client.session.owner)},
                       {"nodes", nodes},
                       {"node_count", client.node_count},
                       {"session", drawn_session(cluster, client.session, client.is_renewed)}});
}

Json drawn_broker(const PageSnapshot& page, const BrokerStatus& broker) {
  const Snapshot& cluster = page.cluster;
  const shm::FaultTable& faults = cluster.faults;
  BrokerList unreached;
  for (const BrokerStatus& other : cluster.brokers) {
    if (other.id != broker.id && faults.find_cut(raw(broker.id), raw(other.id)) != nullptr) {
      unreached.push_back(other.id);
    }
  }
  const Json session =
      broker.session ? drawn_session(cluster, *broker.session, renews_session(cluster, broker))
                     : Json();
  return Json::object({{"id", broker.id},
                       {"process", name_of(broker.state)},
                       {"rack", broker.rack},
                       {"registered", broker.registered},
                       {"fenced", broker.fenced},
                       {"reports", contains(page.reporters, broker.id)},
                       {"session", session},
                       {"believes_controller", broker.view && broker.view->is_controller},
                       {"faults", describe_faults(faults, broker.id, voters_of(cluster))},
                       {"cannot_reach", unreached},
                       {"reaches_registry", reaches_metadata(cluster, broker.id)},
                       {"clients_reach", !faults.find_cut(shm::kClients, raw(broker.id))}});
}

// A broker that is down is drawn with the log that it last posted.
Json drawn_replica(const Snapshot& cluster, const TopicPartition& partition, BrokerId id) {
  const BrokerStatus* const broker = cluster.find(id);
  const ReplicaView* const present = cluster.replica(id, partition);
  ReplicaView view = present != nullptr ? *present : ReplicaView{};
  if (broker != nullptr && !broker->view && broker->last_view) {
    const std::vector<ReplicaView>& last = broker->last_view->replicas;
    const auto found = std::ranges::find(last, partition, &ReplicaView::partition);
    if (found != last.end()) view = *found;
  }
  std::vector<Json> epochs;
  epochs.reserve(view.epochs.size());
  for (const auto [epoch, start] : view.epochs) epochs.push_back(Json::array({epoch, start}));
  return Json::object({{"broker", id},
                       {"role", present != nullptr ? name_of(view.role) : "none"},
                       {"leader", id_or_null(present != nullptr ? view.leader : kNoBroker)},
                       {"epoch", view.leader_epoch},
                       {"start", view.log_start},
                       {"high_watermark", view.high_watermark},
                       {"stable", view.stable_below_watermark},
                       {"end", view.log_end},
                       {"epochs", epochs}});
}

Json drawn_partition(const Snapshot& cluster, const PartitionStatus& partition) {
  std::vector<Json> replicas;
  replicas.reserve(partition.assignment.replicas.size());
  for (const BrokerId id : partition.assignment.replicas) {
    replicas.push_back(drawn_replica(cluster, partition.partition, id));
  }
  const LeaderAndIsr state = partition.state.value_or(LeaderAndIsr{});
  const auto [trouble, grave] = drawn_trouble(cluster, partition);
  return Json::object({{"name", to_string(partition.partition)},
                       {"leader", id_or_null(state.leader)},
                       {"epoch", state.leader_epoch},
                       {"isr", state.isr},
                       {"elr", state.elr},
                       {"trouble", trouble},
                       {"grave", grave},
                       {"replicas", replicas}});
}

std::vector<const PartitionStatus*> partitions_in_use(const Snapshot& cluster) {
  std::vector<const PartitionStatus*> all;
  for (const auto& [name, topic] : cluster.topics) {
    for (const PartitionStatus& partition : topic.partitions) {
      if (!is_idle_offsets_partition(cluster, partition.partition)) all.push_back(&partition);
    }
  }
  std::ranges::stable_partition(all,
                                [](auto* one) { return !is_internal_topic(one->partition.topic); });
  return all;
}

Json drawn_clients(const std::string& topic, const ClientCounts& counts) {
  std::vector<Json> outside;
  outside.reserve(counts.outside.size());
  for (const ProducerCounts& producer : counts.outside) {
    outside.push_back(Json::object({{"client", shown_client(producer.client)},
                                    {"acks", producer.acks},
                                    {"acked", producer.acked},
                                    {"lost", producer.lost}}));
  }
  std::vector<Json> markers;
  markers.reserve(counts.markers.size());
  for (const auto& [partition, offset, epoch, commit] : counts.markers)
    markers.push_back(Json::array({partition, offset, epoch, commit}));
  return Json::object({{"topic", topic},
                       {"markers", markers},
                       {"acked", counts.acked},
                       {"failed", counts.failed},
                       {"lost", counts.lost},
                       {"read", counts.read},
                       {"outside", outside},
                       {"load", counts.load ? show_load(*counts.load).json : Json()}});
}

}  // namespace

std::vector<ProducerCounts> producers_to_draw(const OutsideAudit& audit) {
  constexpr std::size_t kProducersDrawnMax = 6;
  std::vector<ProducerCounts> drawn;
  std::map<std::int16_t, ProducerCounts> others;  // By acks.
  for (const OutsideProducer& producer : audit.producers) {
    const bool has_own_line = drawn.size() < kProducersDrawnMax && producer.client != kOtherClients;
    const ProducerCounts empty{has_own_line ? producer.client : std::string(kOtherClients),
                               producer.acks, 0, 0};
    ProducerCounts& counts = has_own_line ? drawn.emplace_back(empty)
                                          : others.try_emplace(producer.acks, empty).first->second;
    counts.acked += producer.acked;
    if (!producer.is_lost_known()) counts.lost.reset();
    if (counts.lost) *counts.lost += producer.lost;
  }
  for (const auto& [acks, counts] : others) drawn.push_back(counts);
  return drawn;
}

bool renews_session(const Snapshot& cluster, const BrokerStatus& broker) {
  const bool is_starting = !broker.view || broker.view->state == BrokerState::kStarting ||
                           broker.view->state == BrokerState::kRecovery;
  return cluster.beats(broker) && !(broker.registered && is_starting);
}

Json page_snapshot_json(const PageSnapshot& page, const Json::Fields& live) {
  const Snapshot& cluster = page.cluster;
  std::vector<const PartitionStatus*> drawn = partitions_in_use(cluster);
  const std::size_t total = drawn.size();
  std::int64_t troubled_not_drawn = 0;
  if (total > kPartitionsDrawnMax) {
    const auto is_troubled = [&](auto* one) { return !drawn_trouble(cluster, *one).name.empty(); };
    std::ranges::stable_partition(drawn, is_troubled);
    std::ranges::stable_partition(drawn,
                                  [&](auto* one) { return drawn_trouble(cluster, *one).grave; });
    troubled_not_drawn =
        std::count_if(drawn.begin() + kPartitionsDrawnMax, drawn.end(), is_troubled);
    drawn.resize(kPartitionsDrawnMax);
  }
  const auto each = [](const auto& items, const auto& draw) {
    std::vector<Json> all;
    all.reserve(items.size());
    for (const auto& item : items) all.push_back(draw(item));
    return all;
  };
  Json::Fields fields{
      {"time_ms", milliseconds_of(cluster.now.time_since_epoch())},
      {"frozen", cluster.frozen},
      {"speed", cluster.speed},
      {"outage", cluster.faults.outage},
      {"controller", id_or_null(cluster.controller)},
      {"controller_epoch", cluster.controller_epoch},
      {"voters", each(cluster.controllers, [&](auto& one) { return drawn_voter(cluster, one); })},
      {"brokers", each(cluster.brokers, [&](auto& one) { return drawn_broker(page, one); })},
      {"partitions", each(drawn, [&](auto* one) { return drawn_partition(cluster, *one); })},
      {"partitions_not_drawn", total - drawn.size()},
      {"troubled_not_drawn", troubled_not_drawn},
      {"sessions_stand_still", cluster.sessions_stand_still()},
      {"client_sessions", each(cluster.client_sessions,
                               [&](auto& one) { return drawn_client_session(cluster, one); })},
      {"power_lost", page.power_lost},
      {"clients",
       each(page.clients, [](auto& one) { return drawn_clients(one.first, one.second); })}};
  fields.insert(fields.end(), live.begin(), live.end());
  return Json::object(fields);
}

Json sample_json(const Snapshot& cluster, double writes_per_second, std::optional<Duration> wait) {
  std::int64_t lag = 0;
  for (const PartitionStatus* const partition : partitions_in_use(cluster)) {
    const ReplicaView* const leader = cluster.replica(partition->leader(), partition->partition);
    for (const BrokerId id : partition->assignment.replicas) {
      const ReplicaView* const follower = cluster.replica(id, partition->partition);
      if (leader == nullptr || follower == nullptr) continue;
      lag = std::max(lag, leader->log_end - follower->log_end);
    }
  }
  return Json::object({{"time_ms", milliseconds_of(cluster.now.time_since_epoch())},
                       {"writes", writes_per_second},
                       {"wait_ms", wait ? Json(milliseconds_of(*wait)) : Json()},
                       {"lag", lag}});
}

}  // namespace brokerlab::lab
