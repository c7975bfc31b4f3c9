#include "lab/cluster/znode_writes.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/events/registry.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::lab {

std::optional<std::string> limit_passed_by(const std::vector<shm::Op>& ops, const shm::Tree& tree) {
  std::size_t added_nodes = 0;
  std::size_t added_bytes = 0;
  for (const shm::Op& op : ops) {
    if (op.kind == shm::Op::Kind::kCreate) {
      if (op.path.size() > kZnodePathBytesMax)
        return fmt::format("A path has at most {} bytes.", kZnodePathBytesMax);
      ++added_nodes;
      added_bytes += op.path.size() + op.data.size();
    } else if (const shm::Node* const node = tree.find(op.path)) {
      added_bytes += op.data.size() - std::min(op.data.size(), node->data.size());
    }
  }
  if (added_nodes > 0 && tree.node_count() + added_nodes > kZnodesMax)
    return fmt::format("The registry holds at most {} nodes. Delete some.", kZnodesMax);
  if (added_bytes > 0 && tree.bytes() + added_bytes > kTreeBytesMax) {
    return fmt::format("The registry holds at most {} MiB of paths and data. Delete some nodes.",
                       kTreeBytesMax >> 20);
  }
  return std::nullopt;
}

Event znode_event(const std::string& author, const shm::Op& op, const std::string& path) {
  const char* action = "set";
  if (op.kind == shm::Op::Kind::kCreate) action = "create";
  if (op.kind == shm::Op::Kind::kDelete) action = "delete";
  return {.what = event::ZnodeChanged{path, action},
          .broker = znode::broker_in(path, znode::kBrokerIds),
          .text = fmt::format("{} {}s {}.", author, action, printable(path))};
}

}  // namespace brokerlab::lab
