#include "lab/backends/sim/play/simulated_metadata.h"

#include <deque>

#include "lab/backends/sim/play/simulation.h"
#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::sim {
namespace {

class KeptHistory : public lab::MetadataHistory {
 public:
  explicit KeptHistory(MemoryRegistry& registry) {
    states_->push_back(lab::recorded_snapshot(registry.tree()));
    registry.on_commit = [&registry, earlier = registry.on_commit,
                          kept = std::weak_ptr(states_)](const auto& transaction) {
      earlier(transaction);
      if (const auto states = kept.lock())
        states->push_back(lab::recorded_snapshot(registry.tree()));
    };
  }

  std::optional<lab::Snapshot> next() override {
    if (states_->empty()) return std::nullopt;
    lab::Snapshot state = std::move(states_->front());
    states_->pop_front();
    return state;
  }

 private:
  std::shared_ptr<std::deque<lab::Snapshot>> states_ =
      std::make_shared<std::deque<lab::Snapshot>>();
};

}  // namespace

SimulatedMetadata::SimulatedMetadata(Simulation& simulation)
    : simulation_(simulation), znode_clients_(simulation.world) {}

void SimulatedMetadata::expire_sessions() {
  simulation_.require_lab();
  simulation_.catch_up();
}

std::unique_ptr<lab::MetadataHistory> SimulatedMetadata::history() {
  if (simulation_.cluster.mode() == ClusterMode::kKraft)
    return lab::metadata_log_history(*this, [this] { return simulation_.snapshot(); });
  return std::make_unique<KeptHistory>(simulation_.world.registry);
}

raft::LogFiles SimulatedMetadata::log_files(const lab::BrokerStatus& node) {
  if (!contains(simulation_.cluster.ids(), node.id)) return {};
  const Drive& drive = simulation_.cluster.machine(node.id).drive;
  return {drive.list(raft::kLogFolder),
          [&drive](const std::string& name, std::int64_t position, std::int64_t size_max) {
            const auto file = drive.files.find(std::string(raft::kLogFolder) + '/' + name);
            if (file == drive.files.end() || position >= std::ssize(file->second->bytes))
              return std::string();
            return file->second->bytes.substr(position, size_max);
          }};
}

const shm::Tree& SimulatedMetadata::registry() {
  expire_sessions();
  lab::require_registry(simulation_.lifecycle().settings());
  return simulation_.world.registry.tree();
}

std::vector<shm::SessionStatus> SimulatedMetadata::sessions() {
  expire_sessions();
  lab::require_registry(simulation_.lifecycle().settings());
  return simulation_.world.registry.sessions();
}

std::vector<shm::Notification> SimulatedMetadata::watch(const std::string& /*path*/) {
  simulation_.limits().require(lab::Feature::kFollowing, "registry watch");
  return {};
}

shm::Outcome SimulatedMetadata::write(std::vector<shm::Op> ops, EventId cause) {
  return simulation_.world.registry.apply(
      {.ops = std::move(ops), .cause = cause, .time_ms = simulation_.clock().unix_time_ms()});
}

}  // namespace brokerlab::sim
