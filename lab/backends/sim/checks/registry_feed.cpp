#include "lab/backends/sim/checks/registry_feed.h"

#include "brokerd/zookeeper/read_image.h"
#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::sim {
namespace {

MetadataRecords records_of_op(const shm::Op& op, const shm::Tree& tree,
                              const MetadataImage& image) {
  if (op.kind == shm::Op::Kind::kCheck) return {};
  if (op.kind == shm::Op::Kind::kDelete) return zookeeper::records_of_deletion(op.path, image);
  const shm::Node* const node = tree.find(op.path);
  return zookeeper::records_in(op.path, op.data, node != nullptr ? node->stat : shm::Stat{}, image);
}

// The end of a session deletes the same nodes, so the brokers must be right after these.
bool is_like_an_expiry(const shm::Op& op) {
  return op.kind == shm::Op::Kind::kDelete &&
         (op.path == znode::kController || znode::broker_in(op.path, znode::kBrokerIds));
}

}  // namespace

void follow_registry(MemoryRegistry& registry, const MetadataImage& image, RecordsHandler handler,
                     std::function<void()> on_edit) {
  registry.on_commit = [&tree = registry.tree(), &image, handler = std::move(handler),
                        on_edit = std::move(on_edit)](const shm::Transaction& transaction) {
    const auto session = tree.sessions().find(transaction.session);
    const std::string author = session != tree.sessions().end() ? session->second.owner : "";
    for (const shm::Op& op : transaction.ops) {
      if (!broker_of_actor(author) && znode::is_of_kafka(op.path) && !is_like_an_expiry(op))
        on_edit();
      handler(author, records_of_op(op, tree, image));
    }
  };
}

}  // namespace brokerlab::sim
