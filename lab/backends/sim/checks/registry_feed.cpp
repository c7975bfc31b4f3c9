#include "lab/backends/sim/checks/registry_feed.h"

#include "brokerd/zookeeper/read_image.h"

namespace brokerlab::sim {
namespace {

MetadataRecords records_of_op(const shm::Op& op, const shm::Tree& tree,
                              const MetadataImage& image) {
  if (op.kind == shm::Op::Kind::kCheck) return {};
  if (op.kind == shm::Op::Kind::kDelete) return zookeeper::records_of_deletion(op.path, image);
  const shm::Node* const node = tree.find(op.path);
  return zookeeper::records_in(op.path, op.data, node != nullptr ? node->stat : shm::Stat{}, image);
}

}  // namespace

void follow_registry(MemoryRegistry& registry, const MetadataImage& image, RecordsHandler handler) {
  registry.on_commit = [&tree = registry.tree(), &image,
                        handler = std::move(handler)](const shm::Transaction& transaction) {
    const auto session = tree.sessions().find(transaction.session);
    const std::string author = session != tree.sessions().end() ? session->second.owner : "";
    for (const shm::Op& op : transaction.ops) handler(author, records_of_op(op, tree, image));
  };
}

}  // namespace brokerlab::sim
