#include "lab/backends/process/take_snapshot.h"

#include <algorithm>
#include <thread>

#include "brokerd/io/port_book.h"
#include "lab/backends/process/background.h"
#include "lab/backends/process/broker_folder.h"
#include "lab/backends/process/ports.h"
#include "lab/backends/process/process_port.h"
#include "lab/backends/process/process_znode_clients.h"
#include "lab/cluster/registry_snapshot.h"
#include "shm/board.h"

namespace brokerlab::lab {
namespace {

// For a broker that takes longer than this, its previous post is shown.
constexpr Milliseconds kStalePostWaitMax{500};

using BrokersById = std::map<BrokerId, BrokerStatus>;

void read_broker_folders(const Lab& lab, BrokersById& brokers) {
  for (const BrokerId id : brokers_with_folders(lab.folder().path)) {
    const BrokerFolder folder(lab.folder().path, id);
    BrokerStatus& broker = brokers[id];
    broker.settings = folder.read_settings();
    broker.endpoint = {"127.0.0.1", listener_port(broker.settings)};
    if (const std::int32_t port = controller_port(broker.settings); port != 0) {
      broker.controller_endpoint = {"127.0.0.1", port};
      if (broker.endpoint.port == 0) broker.endpoint = broker.controller_endpoint;
    }
    broker.log_dir = folder.data();
    broker.text_log = folder.log_file();
    if (broker.settings.contains("broker.rack")) broker.rack = broker.settings["broker.rack"];
    broker.process = find_background(lab.folder().path, actor_name(id));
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

// A client that was given a port which the lab no longer holds would reach another cluster.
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

std::vector<BrokerStatus> with_process_states(BrokersById brokers) {
  std::vector<BrokerStatus> nodes;
  for (auto& [id, broker] : brokers) {
    broker.id = id;
    if (broker.process) broker.state = state_of(*broker.process);
    if (broker.state == ProcessState::kStopped) {
      broker.process.reset();
      if (broker.view) broker.last_view = std::exchange(broker.view, std::nullopt);
    }
    if (broker.view) std::ranges::sort(broker.view->replicas, {}, &ReplicaView::partition);
    nodes.push_back(std::move(broker));
  }
  return nodes;
}

}  // namespace

Snapshot take_snapshot(Lab& lab, const std::function<void(BrokerStatus&)>& add_to_node) {
  BrokersById brokers;
  read_broker_folders(lab, brokers);
  // We read the brokers' views first, so that none is newer than the metadata that it is compared
  // with.
  read_posts(lab, brokers);

  std::vector<BrokerStatus> nodes = with_process_states(std::move(brokers));
  if (add_to_node) std::ranges::for_each(nodes, add_to_node);

  Snapshot cluster;
  if (lab.settings().is_kraft()) {
    forget_lost_ports(lab, nodes);
    cluster = lab.metadata_log().snapshot(std::move(nodes), lab.settings(), lab.controls().now());
    cluster.faults = lab.controls().faults();
  } else {
    std::vector<ZnodeClientStatus> clients = read_znode_clients(lab.folder());
    lab.refresh();
    const std::vector<shm::SessionStatus> sessions = lab.registry().sessions();
    cluster = recorded_snapshot(lab.registry().tree());
    cluster.now = lab.controls().now();
    add_brokers(cluster, std::move(nodes));
    forget_lost_ports(lab, cluster.brokers);
    cluster.znode_clients = std::move(clients);
    cluster.faults = lab.controls().faults();
    add_sessions(cluster, lab.registry().tree(), sessions,
                 sessions_renewed_by_gateway(lab.folder()));
  }
  cluster.frozen = lab.controls().frozen();
  cluster.speed = lab.controls().speed();
  return cluster;
}

}  // namespace brokerlab::lab
