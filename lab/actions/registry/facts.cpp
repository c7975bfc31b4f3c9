// The facts about znodes, and about the lab's own clients of the registry.
#include "lab/actions/commands.h"
#include "lab/actions/registry/client_names.h"
#include "lab/cluster/metadata.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

// `answer` gets a null node if there is none.
FactDefinition znode_fact(std::string name, std::string summary,
                          Answer (*answer)(Context&, const shm::Tree&, const shm::Node*)) {
  return {std::move(name), Subject::Kind::kPath, std::move(summary),
          [answer](Context& context, const Snapshot&, const Subject& subject) {
            const shm::Tree& tree = context.metadata().registry();
            return answer(context, tree, tree.find(subject.name));
          }};
}

FactDefinition client_fact(std::string name, std::string summary,
                           Answer (*answer)(const ZnodeClientStatus&)) {
  return {std::move(name), Subject::Kind::kName, std::move(summary),
          [answer](Context&, const Snapshot& cluster, const Subject& subject) {
            return answer(require_client(cluster, subject.name));
          }};
}

Answer owner_of_znode(Context& context, const shm::Tree& tree, const shm::Node* node) {
  if (!context.limits().has(Feature::kOwnRegistry))
    return Answer::unknown("ZooKeeper's sessions have no names.");
  if (node == nullptr || node->stat.ephemeral_owner == shm::SessionId::kNone)
    return Answer::no_text();
  return Answer::of(bare_client_name(tree.sessions().at(node->stat.ephemeral_owner).owner));
}

// A queue of sequential nodes is also known by its parent.
bool is_client_of(const ZnodeClientStatus& client, const std::string& path) {
  return client.plan.path == path || client.view.node == path ||
         (client.plan.sequential && shm::parent_of(client.plan.path) == path);
}

Answer believers_of(Context&, const Snapshot& cluster, const Subject& subject) {
  std::vector<std::string> names;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (is_client_of(client, subject.name) && client.believes_it_holds())
      names.push_back(client.plan.name);
  }
  return names.empty() ? Answer::no_text() : Answer::of(join(names, ","));
}

Answer notifications_about(Context&, const Snapshot& cluster, const Subject& subject) {
  std::int64_t count = 0;
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    if (is_client_of(client, subject.name)) count += client.view.notifications;
  }
  return Answer::of(count);
}

}  // namespace

std::vector<FactDefinition> registry_facts() {
  using shm::Node;
  using shm::Tree;
  return {
      znode_fact("exists", "yes if there is such a znode",
                 [](Context&, const Tree&, const Node* node) {
                   return Answer::of(node != nullptr ? "yes" : "no");
                 }),
      znode_fact("data", "The znode's data",
                 [](Context&, const Tree&, const Node* node) {
                   return node != nullptr ? Answer::of(node->data) : Answer::no_text();
                 }),
      znode_fact("children", "How many children the znode has",
                 [](Context&, const Tree&, const Node* node) {
                   return node != nullptr ? Answer::of(node->stat.child_count) : Answer{};
                 }),
      znode_fact("owner", "Whose session owns the ephemeral znode", owner_of_znode),
      {"holders", Subject::Kind::kPath, "The clients that believe that they hold it", believers_of},
      {"notifications", Subject::Kind::kPath, "How many the clients of that path have had",
       notifications_about},
      client_fact(
          "notified", "How many notifications that client has had",
          [](const ZnodeClientStatus& client) { return Answer::of(client.view.notifications); }),
      client_fact("seen", "The data that the client last read",
                  [](const ZnodeClientStatus& client) {
                    return client.view.seen ? Answer::of(*client.view.seen) : Answer::no_text();
                  }),
      client_fact("token", "The client's fencing token",
                  [](const ZnodeClientStatus& client) {
                    return client.believes_it_holds() ? Answer::of(*client.view.token) : Answer{};
                  }),
  };
}

}  // namespace brokerlab::lab
