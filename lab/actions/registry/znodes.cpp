#include "lab/actions/registry/znodes.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/metadata.h"

namespace brokerlab::lab {
namespace {

std::string reason_for(const shm::Tree& tree, const shm::Op& op, shm::Code code) {
  const std::string path = in_quotes(op.path);
  const std::string parent = in_quotes(shm::parent_of(op.path));
  const shm::Node* const node = tree.find(op.path);
  switch (code) {
    case shm::Code::kNoNode:
      if (op.kind != shm::Op::Kind::kCreate) (void)require_node(tree, op.path);
      return fmt::format("there is no {}. Create it first, with `registry create --parents`.",
                         parent);
    case shm::Code::kNodeExists: {
      const auto owner = tree.sessions().find(node != nullptr ? node->stat.ephemeral_owner
                                                              : shm::SessionId::kNone);
      if (owner == tree.sessions().end())
        return path + " exists already. To change its data, use `registry set`.";
      return fmt::format("{} is held by {}.{}", path, printable(owner->second.owner),
                         op.ephemeral ? " To wait until it is deleted, add --wait." : "");
    }
    case shm::Code::kBadVersion:
      return fmt::format("{} is not at version {}. For its version, see `registry get`.", path,
                         op.version);
    case shm::Code::kNotEmpty:
      return path + " has children. Delete them first, or add --recursive.";
    case shm::Code::kNoChildrenForEphemerals:
      return parent + " is ephemeral, and such a node can have no children.";
    default:
      if (op.kind == shm::Op::Kind::kDelete) return "the root cannot be deleted.";
      return "a node holds at most 1 MiB of data.";
  }
}

}  // namespace

Type path_type() {
  return {"PATH", [](const std::string& path) {
            if (!path.starts_with('/'))
              throw BadUsage(in_quotes(path) + " is not a znode's path, such as /controller.");
            const std::size_t last = path.find_last_not_of('/');
            if (last == std::string::npos || shm::is_valid_path(path.substr(0, last + 1))) return;
            throw BadUsage(in_quotes(path) +
                           " is not a znode's path. Between two slashes there must be a name. It "
                           "cannot be . or .., and cannot have a control character or an emoji.");
          }};
}

std::string path_argument(const Arguments& arguments, bool is_sequential) {
  std::string path = arguments.text("PATH");
  while (path.size() > 1 && path.ends_with(is_sequential ? "//" : "/")) path.pop_back();
  return path;
}

const shm::Node& require_node(const shm::Tree& tree, const std::string& path) {
  if (const shm::Node* const node = tree.find(path)) return *node;
  const std::string prefix = path.substr(0, path.rfind('/') + 1);
  const auto meant = closest(path.substr(prefix.size()), tree.children(shm::parent_of(path)));
  throw Refused(fmt::format("NoNode: there is no {}.{}", in_quotes(path),
                            meant ? " Did you mean " + in_quotes(prefix + *meant) + "?" : ""),
                {"NoNode"});
}

void refuse_write(const shm::Tree& tree, const shm::Op& op, shm::Code code) {
  const std::string name(name_of(code));
  throw Refused(fmt::format("{}: {}", name, reason_for(tree, op, code)), {name});
}

void require_no_outage(const Snapshot& cluster) {
  if (!cluster.faults.outage) return;
  throw Refused("ConnectionLoss: the registry is out of everyone's reach. Run `ctl heal` first.",
                {"ConnectionLoss"});
}

}  // namespace brokerlab::lab
