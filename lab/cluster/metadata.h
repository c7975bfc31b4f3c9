// The part of a back end that has the cluster's metadata. Its present state is in every snapshot.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lab/cluster/backend.h"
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

  // These three show the registry itself, for the commands that are about it.
  [[nodiscard]] virtual const shm::Tree& registry() = 0;
  [[nodiscard]] virtual std::vector<shm::SessionStatus> sessions() = 0;
  // Watches the node and its children, and returns the watches that have fired since the last call.
  [[nodiscard]] virtual std::vector<shm::Notification> watch(const std::string& path) = 0;
};

}  // namespace brokerlab::lab
