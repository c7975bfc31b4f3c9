// The part of a back end that has the cluster's metadata. Its present state is in every snapshot.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/backend.h"
#include "lab/cluster/lab_settings.h"
#include "lab/cluster/metadata_log.h"
#include "lab/cluster/znode_clients.h"
#include "shm/sessions.h"
#include "shm/tree.h"

namespace brokerlab::lab {

// Every state that the metadata passes through, however brief, beginning with the present one.
class MetadataHistory {
 public:
  virtual ~MetadataHistory() = default;
  // The snapshot has only the metadata: see recorded_snapshot. Returns nothing if there is no newer
  // state yet.
  [[nodiscard]] virtual std::optional<Snapshot> next() = 0;
};

class Metadata {
 public:
  virtual ~Metadata() = default;

  // Ends the sessions that are overdue. With every broker dead, nobody else would.
  virtual void expire_sessions() {}
  [[nodiscard]] virtual std::unique_ptr<MetadataHistory> history() = 0;
  // A back end whose brokers take time to reconnect to the registry waits for them here.
  virtual void await_connections(Context& /*context*/, Duration /*timeout*/) {}

  // In KRaft mode, one node's copy of the metadata log.
  [[nodiscard]] virtual raft::LogFiles log_files(const BrokerStatus& node) {
    return metadata_files_on_disk(node);
  }

  // These reach the registry itself, for the commands that are about it. They begin with
  // require_registry.
  [[nodiscard]] virtual const shm::Tree& registry() = 0;
  [[nodiscard]] virtual std::vector<shm::SessionStatus> sessions() = 0;
  // Watches the node and its children, and returns the watches that have fired since the last call.
  [[nodiscard]] virtual std::vector<shm::Notification> watch(const std::string& path) = 0;
  // A transaction that belongs to no session.
  [[nodiscard]] virtual shm::Outcome write(std::vector<shm::Op> ops, EventId cause) = 0;

  [[nodiscard]] virtual ZnodeClients& znode_clients() = 0;
  // Null in a back end that has no ports.
  [[nodiscard]] virtual ZooKeeperPort* zookeeper_port() { return nullptr; }
};

void require_registry(const LabSettings& settings);  // Throws Refused in KRaft mode.

// The history of a KRaft cluster. `present` takes a snapshot of the back end that has `metadata`.
[[nodiscard]] std::unique_ptr<MetadataHistory> metadata_log_history(
    Metadata& metadata, std::function<Snapshot()> present);

}  // namespace brokerlab::lab
