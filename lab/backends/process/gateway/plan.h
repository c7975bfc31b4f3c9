// The two files through which ctl and the gateway talk. docs/formats.md has their layouts.
#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/io/common/session_terms.h"
#include "brokerd/io/lab_folder.h"
#include "shm/znode.h"

namespace brokerlab::gateway {

inline constexpr const char* kName = "gateway";  // Of the process, its command and its journal.

// A further loopback address for the same port. The lab knows who connects to it, so it can give
// that client's sessions a name, and can cut it off.
struct KnownClient {
  std::string host;
  io::SessionOwner owner;
};

struct Plan {
  std::int32_t port = 0;
  bool may_move = false;  // If the port is taken, any other will do.
  Duration session_max = std::chrono::seconds(60);
  std::vector<KnownClient> known_clients;
};

// Nothing if the lab has no ZooKeeper port.
[[nodiscard]] std::optional<Plan> read_plan(const io::LabFolder& lab);
void write_plan(const io::LabFolder& lab, const Plan& plan);
void remove_plan(const io::LabFolder& lab);

// The sessions of the clients that the gateway still hears from. The file exists once it listens.
[[nodiscard]] std::string renewed_sessions_file(const io::LabFolder& lab);
[[nodiscard]] std::set<shm::SessionId> read_renewed_sessions(const io::LabFolder& lab);
void write_renewed_sessions(const io::LabFolder& lab, const std::set<shm::SessionId>& sessions);

}  // namespace brokerlab::gateway
