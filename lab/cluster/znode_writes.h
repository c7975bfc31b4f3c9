// What applies to every write of a person or of a user's program, whether it comes from ctl or
// through the ZooKeeper port. Each broker keeps a copy of the whole tree, so these writes have
// limits that the brokers' own do not have.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "shm/tree.h"

namespace brokerlab::lab {

inline constexpr std::size_t kZnodePathBytesMax = 1024;
inline constexpr std::size_t kZnodesMax = 100'000;
inline constexpr std::size_t kTreeBytesMax = std::size_t{32} << 20;

// A sentence on the limit that these operations would pass, if they would pass one.
[[nodiscard]] std::optional<std::string> limit_passed_by(const std::vector<shm::Op>& ops,
                                                         const shm::Tree& tree);

// `path` is that of the result, which has the number of a sequential node.
[[nodiscard]] Event znode_event(const std::string& author, const shm::Op& op,
                                const std::string& path);

}  // namespace brokerlab::lab
