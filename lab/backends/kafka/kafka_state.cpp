#include "lab/backends/kafka/kafka_state.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/metadata/metrics.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/backends/kafka/firewall.h"
#include "lab/backends/process/gateway/plan.h"
#include "lab/cluster/files.h"
#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::lab {
namespace {

// For a server that takes longer, its previous report is shown.
constexpr int kWitnessWaitMs = 5000;

// A JVM gives its deadlines on this clock.
Duration monotonic_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

// A line of a report, taken word by word.
class ReportLine {
 public:
  explicit ReportLine(std::string_view line) : rest_(line) {}

  std::string_view word() {
    const std::string_view first = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(std::min(first.size() + 1, rest_.size()));
    return first;
  }
  template <class Number = std::int64_t>
  Number number() {
    return static_cast<Number>(parse_integer(word()).value_or(-1));
  }
  bool flag() { return word() == "true"; }
  BrokerList brokers() {
    BrokerList list;
    for (const std::string_view item : split(word(), ',')) {
      if (const auto id = parse_integer(item)) list.push_back(static_cast<BrokerId>(*id));
    }
    return list;
  }
  [[nodiscard]] std::string rest() const { return std::string(rest_); }

 private:
  std::string_view rest_;
};

void read_report(const std::string& stem,
                 const std::function<void(std::string_view kind, ReportLine&)>& take) {
  const std::string report = read_file(stem + ".report").value_or("");
  for (const std::string_view line : split(report, '\n')) {
    ReportLine fields(line);
    take(fields.word(), fields);
  }
}

struct ZooKeeperState {
  shm::Tree tree;
  shm::Zxid last_zxid = 0;
  std::map<shm::SessionId, shm::SessionStatus> sessions;
  std::map<std::string, shm::SessionId> holders;  // The owners of the ephemeral nodes, by path.
};

ZooKeeperState read_zookeeper(const std::string& lab_folder) {
  const std::string stem = witness_stem(lab_folder, kZooKeeperName);
  ask_witness(stem);
  ZooKeeperState state;
  std::vector<shm::Notification> unwatched;
  read_report(stem, [&](std::string_view kind, ReportLine& fields) {
    if (kind == "zxid") {
      state.last_zxid = fields.number();
    } else if (kind == "session") {
      shm::SessionStatus& session = state.sessions[fields.number<shm::SessionId>()];
      session.timeout = Milliseconds(fields.number());
      session.left = std::max(Milliseconds(fields.number()) - monotonic_time(), Duration::zero());
    } else if (kind == "znode") {
      const std::string path(fields.word());
      if (const auto owner = fields.number<shm::SessionId>(); owner != shm::SessionId::kNone)
        state.holders[path] = owner;
      (void)state.tree.apply({.ops = {{shm::Op::Kind::kCreate, path, fields.rest()}}}, unwatched);
    }
  });
  return state;
}

void add_metric(BrokerView& view, ReportLine& fields) {
  const std::string_view bean = fields.word();
  const std::string_view name = fields.word();
  for (const MetricInfo& metric : metric_infos()) {
    if (metric.bean != bean || metric.name != name) continue;
    const auto known = std::ranges::find(view.metrics, name, &MetricView::name);
    // Kafka has a bean for each kind of waiting request, where we have their sum.
    (known != view.metrics.end() ? *known : view.metrics.emplace_back(std::string(name))).value +=
        fields.number();
  }
}

void add_to_replica(ReplicaView& replica, std::string_view kind, ReportLine& fields) {
  if (kind == "log") {
    replica.partition = {std::string(fields.word()), fields.number<std::int32_t>()};
    replica.log_start = fields.number<Offset>();
    replica.high_watermark = fields.number<Offset>();
    replica.log_end = fields.number<Offset>();
  } else if (kind == "epoch") {
    replica.epochs.push_back({fields.number<LeaderEpoch>(), fields.number<Offset>()});
  } else if (kind == "role") {
    replica.role = fields.flag() ? Role::kLeader : Role::kFollower;
    replica.leader = fields.number<BrokerId>();
    replica.leader_epoch = fields.number<LeaderEpoch>();
    replica.isr_change_pending = fields.flag();
    replica.isr = fields.brokers();
  }
}

QuorumRole role_named(std::string_view name) {
  // Kafka's names, in the order of QuorumRole.
  constexpr std::string_view kNames[] = {"Unattached", "Prospective", "Candidate",
                                         "Leader",     "Follower",    "Resigned"};
  const auto* const found = std::ranges::find(kNames, name);
  return static_cast<QuorumRole>(found == std::end(kNames) ? 0 : found - std::begin(kNames));
}

// Kafka's loader does not tell no-ops from other records, so `last_change` is the last of any kind.
void add_to_quorum(QuorumView& quorum, std::string_view kind, ReportLine& fields, Instant now) {
  if (kind == "quorum") {
    quorum.role = role_named(fields.word());
    quorum.epoch = fields.number<ControllerEpoch>();
    quorum.leader = fields.number<BrokerId>();
    quorum.voted_for = fields.number<BrokerId>();
    quorum.log_start = fields.number<Offset>();
    quorum.high_watermark = fields.number<Offset>();
    quorum.log_end = fields.number<Offset>();
    quorum.last_change = fields.number<Offset>();
    // The lab takes the records below the high watermark as replayed. Kafka replays them later.
    quorum.high_watermark = std::min(quorum.high_watermark, quorum.last_change + 1);
    if (quorum.role == QuorumRole::kResigned) quorum.leader = kNoBroker;
  } else if (kind == "copy") {
    quorum.replicas.push_back({fields.number<BrokerId>(), fields.number<Offset>()});
  } else {
    const auto broker = fields.number<BrokerId>();
    const Duration left = Duration(fields.number()) - monotonic_time();
    quorum.sessions.push_back({broker, (now + left).time_since_epoch().count()});
  }
}

// What a node's settings tell of the quorum. Nothing in ZooKeeper mode.
std::optional<QuorumView> quorum_in(const Properties& settings) {
  if (mode_of(settings) != ClusterMode::kKraft) return std::nullopt;
  QuorumView quorum{.is_broker = settings.at("process.roles").starts_with("broker")};
  for (const std::string_view voter : split(settings.at("controller.quorum.voters"), ',')) {
    if (const auto id = parse_integer(voter.substr(0, voter.find('@'))))
      quorum.voters.push_back(static_cast<BrokerId>(*id));
  }
  return quorum;
}

}  // namespace

void read_beliefs(const std::string& lab_folder, Instant now, BrokerStatus& broker) {
  broker.endpoint.host = kKafkaHost;
  if (broker.controller_endpoint.port != 0) broker.controller_endpoint.host = kKafkaHost;
  const std::string stem = witness_stem(lab_folder, actor_name(broker.id));
  if (broker.state == ProcessState::kRunning) ask_witness(stem);
  BrokerView view{.id = broker.id,
                  .endpoint = broker.endpoint,
                  .log_dir = broker.log_dir,
                  .quorum = quorum_in(broker.settings)};
  std::optional<std::int64_t> pid;
  read_report(stem, [&](std::string_view kind, ReportLine& fields) {
    if (kind == "pid") {
      pid = fields.number();
    } else if (kind == "state") {
      view.state = fields.number<BrokerState>();
    } else if (kind == "cache") {
      view.controller = fields.number<BrokerId>();
      view.live_brokers = fields.brokers();
    } else if (kind == "controller") {
      view.is_controller = fields.flag();
      view.controller_epoch = fields.number<ControllerEpoch>();
      view.controller_busy = fields.flag();
      view.undelivered = fields.brokers();
    } else if (kind == "registration") {
      view.epoch = fields.number<BrokerEpoch>();
    } else if (view.quorum && (kind == "quorum" || kind == "copy" || kind == "session")) {
      add_to_quorum(*view.quorum, kind, fields, now);
    } else if (kind == "metric") {
      add_metric(view, fields);
    } else {
      if (kind == "log") view.replicas.emplace_back();
      if (!view.replicas.empty()) add_to_replica(view.replicas.back(), kind, fields);
    }
  });
  if (!pid) return;
  std::ranges::sort(view.replicas, {}, &ReplicaView::partition);
  (broker.process && broker.process->pid == *pid ? broker.view : broker.last_view) = view;
}

std::string witness_stem(const std::string& lab_folder, const std::string& name) {
  return lab_folder + "/kafka/" + name;
}

bool runs_kafka(const std::string& lab_folder) { return path_exists(witness_stem(lab_folder, "")); }

bool runs_on_registry(const std::string& lab_folder) {
  return gateway::read_plan({lab_folder}).has_value();
}

bool ask_witness(const std::string& stem) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = stem + ".socket";
  if (path.size() >= sizeof address.sun_path) {
    throw std::runtime_error(
        fmt::format("{} is too long for a socket. Set TMPDIR to a shorter path.", printable(path)));
  }
  path.copy(address.sun_path, path.size());
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  pollfd closed{.fd = socket.get(), .events = POLLIN};
  return ::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
         ::poll(&closed, 1, kWitnessWaitMs) > 0;
}

bool is_connected_to_zookeeper(const std::string& lab_folder, BrokerId broker) {
  bool connected = false;
  read_report(witness_stem(lab_folder, actor_name(broker)),
              [&](std::string_view kind, ReportLine& fields) {
                if (kind == "connected") connected = fields.flag();
              });
  return connected;
}

shm::Tree zookeeper_tree(const std::string& lab_folder) { return read_zookeeper(lab_folder).tree; }

void add_kafka_state(const std::string& lab_folder, Snapshot& cluster,
                     BrokerSessions& registered_in) {
  ZooKeeperState zookeeper = read_zookeeper(lab_folder);
  Snapshot recorded = recorded_snapshot(zookeeper.tree);
  cluster.version = zookeeper.last_zxid;
  cluster.controller = recorded.controller;
  cluster.controller_epoch = recorded.controller_epoch;
  cluster.topics = std::move(recorded.topics);
  cluster.deleting = std::move(recorded.deleting);
  cluster.dynamic_settings = std::move(recorded.dynamic_settings);
  for (BrokerStatus& broker : cluster.brokers) {
    const auto holder = zookeeper.holders.find(znode::broker(broker.id));
    broker.registered = holder != zookeeper.holders.end();
    if (broker.registered) registered_in[broker.id] = holder->second;
    if (!broker.registered && !zookeeper.sessions.contains(registered_in[broker.id])) continue;
    broker.session = zookeeper.sessions[registered_in[broker.id]];
    broker.has_lost_znode = !broker.registered;
  }
}

}  // namespace brokerlab::lab
