// Which changes fire which watches, by ZooKeeper's rules.
#include "shm/watches.h"

#include <map>

namespace brokerlab::shm {
namespace {

// A node of the same name with another czxid is a new node.
bool was_deleted(const Node* before, const Node* after) {
  return before != nullptr && (after == nullptr || after->stat.czxid != before->stat.czxid);
}

}  // namespace

void Watches::watch_node(const std::string& path) { nodes_.insert(path); }
void Watches::watch_children(const std::string& path) { children_.insert(path); }

bool Watches::fire(const Notification& change) {
  using Kind = Notification::Kind;
  std::size_t fired = 0;
  if (change.kind != Kind::kChildrenChanged) fired += nodes_.erase(change.path);
  if (change.kind == Kind::kChildrenChanged || change.kind == Kind::kDeleted) {
    fired += children_.erase(change.path);
  }
  return fired > 0;
}

std::vector<Notification> Watches::fire_between(const Tree& before, const Tree& after) {
  using Kind = Notification::Kind;
  // A deletion leaves neither zxid nor cause behind, so deletions go first and name no cause.
  std::multimap<Zxid, Notification> missed;
  for (const std::string& path : nodes_) {
    const Node* was = before.find(path);
    const Node* is = after.find(path);
    if (was_deleted(was, is)) {
      missed.insert({0, {Kind::kDeleted, path}});
    } else if (is != nullptr && was == nullptr) {
      missed.insert({is->stat.czxid, {Kind::kCreated, path, is->cause}});
    } else if (is != nullptr && is->stat.mzxid != was->stat.mzxid) {
      missed.insert({is->stat.mzxid, {Kind::kDataChanged, path, is->cause}});
    }
  }
  for (const std::string& path : children_) {
    const Node* was = before.find(path);
    const Node* is = after.find(path);
    if (was_deleted(was, is)) {
      missed.insert({0, {Kind::kDeleted, path}});
    } else if (is != nullptr && is->stat.cversion != (was == nullptr ? 0 : was->stat.cversion)) {
      missed.insert({is->stat.pzxid, {Kind::kChildrenChanged, path, is->cause}});
    }
  }
  std::vector<Notification> fired;
  for (const auto& [zxid, change] : missed) {
    if (fire(change)) fired.push_back(change);
  }
  return fired;
}

void Watches::clear() {
  nodes_.clear();
  children_.clear();
}

}  // namespace brokerlab::shm
