#include "lab/cluster/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "brokerd/base/text.h"
#include "lab/backends/kafka/kafka_state.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/ports.h"
#include "lab/cluster/concealment.h"
#include "lab/command/table.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

// A broker posts within milliseconds. One that takes longer than this is shown as it last was.
constexpr Milliseconds kStalePostWaitMax{500};

using BrokersById = std::map<BrokerId, BrokerStatus>;

void read_broker_folders(const Lab& lab, BrokersById& brokers) {
  for (const BrokerId id : brokers_with_folders(lab)) {
    const BrokerFolder folder(lab, id);
    BrokerStatus& broker = brokers[id];
    broker.settings = folder.read_settings();
    broker.endpoint = {"127.0.0.1", listener_port(broker.settings)};
    broker.log_dir = folder.data();
    if (broker.settings.contains("broker.rack")) broker.rack = broker.settings["broker.rack"];
    broker.process = find_background(lab, actor_name(id));
  }
}

// While `post` is out of date and its writer runs, waits for the next.
shm::Post present_post(const std::string& folder, std::int32_t slot, shm::Post post,
                       const ProcessIdentity& writer,
                       std::chrono::steady_clock::time_point deadline) {
  const std::uint64_t number = post.number;
  while (post.stale && post.number == number && state_of(writer) == ProcessState::kRunning &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    post = shm::read_board(folder, slot).value_or(post);
  }
  return post;
}

void read_posts(const Lab& lab, BrokersById& brokers) {
  const std::string folder = lab.folder().shm();
  const auto deadline = std::chrono::steady_clock::now() + kStalePostWaitMax;
  for (const std::int32_t slot : shm::board_slots(folder)) {
    auto post = shm::read_board(folder, slot);
    if (!post) continue;
    BrokerStatus& broker = brokers[BrokerId{slot}];
    if (!broker.process) broker.process = find_process(post->pid, "brokerd", folder);
    if (broker.process) post = present_post(folder, slot, *post, *broker.process, deadline);
    const bool present = broker.process && broker.process->pid == post->pid;
    const auto view = parse_view(post->payload);
    (present ? broker.view : broker.last_view) = view;
    if (view && (present || broker.started_by_hand())) {
      if (view->endpoint.port != 0) broker.endpoint = view->endpoint;
      broker.log_dir = view->log_dir;
    }
  }
}

void read_registrations(shm::Registry& registry, BrokersById& brokers) {
  for (const std::string& name : registry.tree().children(znode::kBrokerIds)) {
    const auto number = parse_integer(name);
    if (!number) continue;
    const auto id = static_cast<BrokerId>(*number);
    const shm::Node* const node = registry.tree().find(znode::broker(id));
    const auto info = node ? znode::parse_broker(id, node->data, node->stat.czxid) : std::nullopt;
    if (!info) continue;
    BrokerStatus& broker = brokers[id];
    broker.registered = true;
    broker.session = {.id = node->stat.ephemeral_owner};
    if (broker.endpoint.port == 0) broker.endpoint = info->endpoint;
    if (!broker.rack) broker.rack = info->rack;
  }
  for (const shm::SessionStatus& session : registry.sessions()) {
    const auto id = broker_of_actor(session.owner);
    if (!id || !brokers.contains(*id)) continue;
    // Of two processes with one id, the session that counts is the one that holds the node.
    auto& kept = brokers[*id].session;
    if (!kept || kept->id == session.id) kept = session;
  }
}

// A client that was given such an address would reach another cluster.
void forget_lost_ports(const Lab& lab, std::vector<BrokerStatus>& brokers) {
  std::optional<io::PortBook> ours;
  for (BrokerStatus& broker : brokers) {
    std::int32_t& port = broker.endpoint.port;
    if (broker.state != ProcessState::kStopped || port == 0) continue;
    if (!ours) ours.emplace(lab.folder());
    if ((ours->is_kept_by_another_lab(port) || !port_is_free(port)) && !ours->is_served(port))
      port = 0;
  }
}

std::string_view data_at(const shm::Tree& tree, const std::string& path) {
  const shm::Node* const node = tree.find(path);
  return node ? std::string_view(node->data) : std::string_view();
}

std::map<std::string, TopicStatus> read_topics(const shm::Tree& tree) {
  std::map<std::string, TopicStatus> topics;
  for (const std::string& name : tree.children(znode::kTopics)) {
    const auto info = znode::parse_topic(data_at(tree, znode::topic(name)));
    if (!info) continue;
    // The controller hides a doomed topic from clients, and elects nobody for it any more.
    if (tree.find(znode::deletion_mark(name)) != nullptr) continue;
    TopicStatus& topic = topics[name];
    topic.id = info->id;
    topic.settings = znode::parse_config(data_at(tree, znode::config(znode::topic_entity(name))))
                         .value_or(Properties{});
    for (const Assignment& assignment : info->partitions) {
      PartitionStatus status{{name, static_cast<std::int32_t>(topic.partitions.size())},
                             assignment};
      if (const shm::Node* const node = tree.find(znode::partition_state(status.partition))) {
        status.state = znode::parse_partition_state(node->data, node->stat.version);
      }
      topic.partitions.push_back(std::move(status));
    }
  }
  return topics;
}

}  // namespace

Snapshot recorded_snapshot(const shm::Tree& tree) {
  Snapshot cluster{.last_zxid = tree.last_zxid(), .topics = read_topics(tree)};
  if (const shm::Node* const node = tree.find(znode::kController)) {
    cluster.controller = znode::parse_controller(node->data).value_or(kNoBroker);
  }
  cluster.controller_epoch = static_cast<ControllerEpoch>(
      parse_integer(data_at(tree, znode::kControllerEpoch)).value_or(0));
  for (const std::string& name : tree.children(znode::kBrokerIds)) {
    if (const auto id = parse_integer(name)) {
      cluster.brokers.push_back({.id = static_cast<BrokerId>(*id), .registered = true});
    }
  }
  std::ranges::sort(cluster.brokers, {}, &BrokerStatus::id);
  return cluster;
}

Snapshot take_snapshot(Lab& lab) {
  BrokersById brokers;
  read_broker_folders(lab, brokers);
  // Beliefs first, so that none is newer than the record that it is set beside.
  read_posts(lab, brokers);
  lab.refresh();

  Snapshot cluster = recorded_snapshot(lab.registry().tree());
  cluster.now = lab.controls().now();
  cluster.faults = lab.controls().faults();
  cluster.frozen = lab.controls().frozen();
  cluster.speed = lab.controls().speed();
  cluster.brokers.clear();
  read_registrations(lab.registry(), brokers);

  for (auto& [id, broker] : brokers) {
    broker.id = id;
    if (broker.process) broker.state = state_of(*broker.process);
    if (broker.state == ProcessState::kStopped) {
      broker.process.reset();
      if (broker.view) broker.last_view = std::exchange(broker.view, std::nullopt);
    }
    if (broker.view) std::ranges::sort(broker.view->replicas, {}, &ReplicaView::partition);
    cluster.brokers.push_back(std::move(broker));
  }
  forget_lost_ports(lab, cluster.brokers);
  if (runs_kafka(lab.folder().path)) add_kafka_state(lab.folder().path, cluster);
  if (const auto secret = read_secret(lab.folder())) conceal(*secret, cluster);
  return cluster;
}

bool BrokerStatus::serves() const {
  return state == ProcessState::kRunning && view && view->state == BrokerState::kRunning &&
         contains(view->live_brokers, id);
}

const ReplicaView* BrokerStatus::replica(const TopicPartition& partition) const {
  if (!view) return nullptr;
  const auto found =
      std::ranges::lower_bound(view->replicas, partition, {}, &ReplicaView::partition);
  return found != view->replicas.end() && found->partition == partition ? &*found : nullptr;
}

const BrokerStatus* Snapshot::find(BrokerId id) const {
  const auto found = std::ranges::find(brokers, id, &BrokerStatus::id);
  return found == brokers.end() ? nullptr : &*found;
}

const ReplicaView* Snapshot::replica(BrokerId id, const TopicPartition& partition) const {
  const BrokerStatus* const holder = find(id);
  return holder != nullptr ? holder->replica(partition) : nullptr;
}

const BrokerStatus& Snapshot::broker(BrokerId id) const {
  if (const BrokerStatus* const found = find(id)) return *found;
  BrokerList known;
  known.reserve(brokers.size());
  for (const BrokerStatus& each : brokers) known.push_back(each.id);
  throw Refused(fmt::format("There is no broker {}. This lab has {}.", id, name_brokers(known)));
}

const TopicStatus& Snapshot::topic(const std::string& name) const {
  if (const auto found = topics.find(name); found != topics.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(topics.size());
  for (const auto& [known, status] : topics) names.push_back(known);
  const std::string hint = did_you_mean(name, names);
  throw Refused(fmt::format("UNKNOWN_TOPIC_OR_PARTITION: there is no topic {}.{}", in_quotes(name),
                            hint.empty() ? " See: ctl topic list" : hint),
                {"UNKNOWN_TOPIC_OR_PARTITION"});
}

const PartitionStatus& Snapshot::partition(const TopicPartition& partition) const {
  const std::vector<PartitionStatus>& partitions = topic(partition.topic).partitions;
  const auto count = std::ssize(partitions);
  if (partition.index >= 0 && partition.index < count) return partitions[partition.index];
  throw Refused(
      fmt::format("UNKNOWN_TOPIC_OR_PARTITION: there is no {}. The topic has {}, counted from 0.",
                  printable(to_string(partition)), counted(count, "partition")),
      {"UNKNOWN_TOPIC_OR_PARTITION"});
}

BrokerList Snapshot::live() const {
  BrokerList registered;
  for (const BrokerStatus& each : brokers) {
    if (each.registered) registered.push_back(each.id);
  }
  return registered;
}

bool Snapshot::beats(const BrokerStatus& broker) const {
  return broker.state == ProcessState::kRunning &&
         faults.find_cut(raw(broker.id), shm::kRegistry) == nullptr;
}

bool Snapshot::offline(const PartitionStatus& partition) const {
  const BrokerStatus* const leader = find(partition.leader());
  return leader == nullptr || !leader->registered;
}

BrokerList Snapshot::claimants(const TopicPartition& partition) const {
  BrokerList leaders;
  for (const BrokerStatus& each : brokers) {
    const ReplicaView* const replica = each.replica(partition);
    if (replica != nullptr && replica->role == Role::kLeader) leaders.push_back(each.id);
  }
  return leaders;
}

std::string Snapshot::bootstrap() const {
  std::vector<std::string> addresses;
  for (const BrokerStatus& each : brokers) {
    if (each.endpoint.port != 0) addresses.push_back(to_string(each.endpoint));
  }
  return join(addresses, ",");
}

}  // namespace brokerlab::lab
