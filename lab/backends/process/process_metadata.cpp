#include "lab/backends/process/process_metadata.h"

#include <utility>

#include "lab/cluster/lab_clock.h"
#include "lab/cluster/registry_snapshot.h"

namespace brokerlab::lab {
namespace {

// It has its own handle on the registry, so that no other reader moves its position.
class RegistryHistory : public MetadataHistory {
 public:
  explicit RegistryHistory(const std::string& folder) : registry_(folder) {}

  std::optional<Snapshot> next() override {
    if (!std::exchange(is_first_, false) && !registry_.replay_one()) return std::nullopt;
    return recorded_snapshot(registry_.tree());
  }

 private:
  shm::Registry registry_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<MetadataHistory> ProcessMetadata::history() {
  if (lab_.open().settings().is_kraft())
    return metadata_log_history(*this, [this] { return backend_.snapshot(); });
  return std::make_unique<RegistryHistory>(lab_.open().folder().shm());
}

const shm::Tree& ProcessMetadata::registry() {
  require_registry(lab_.open().settings());
  expire_sessions();
  return lab_.open().registry().tree();
}

std::vector<shm::SessionStatus> ProcessMetadata::sessions() {
  require_registry(lab_.open().settings());
  expire_sessions();
  return lab_.open().registry().sessions();
}

std::vector<shm::Notification> ProcessMetadata::watch(const std::string& path) {
  require_registry(lab_.open().settings());
  shm::Registry& registry = lab_.open().registry();
  registry.watch_node(path);
  registry.watch_children(path);
  expire_sessions();
  return registry.take_notifications();
}

shm::Outcome ProcessMetadata::write(std::vector<shm::Op> ops, EventId cause) {
  shm::Registry& registry = lab_.open().registry();
  shm::Outcome outcome =
      registry.multi(shm::SessionId::kNone, std::move(ops), cause, backend_.clock().unix_time_ms());
  registry.sync_job()();
  return outcome;
}

}  // namespace brokerlab::lab
