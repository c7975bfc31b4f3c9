// One participant's one-shot watches. It does no I/O, so the simulator shares it.
#pragma once
#include <set>
#include <string>
#include <vector>

#include "shm/tree.h"
#include "shm/znode.h"

namespace brokerlab::shm {

class Watches {
 public:
  void watch_node(const std::string& path);  // The node need not exist.
  void watch_children(const std::string& path);
  // True if the change fires a watch, which is then gone.
  [[nodiscard]] bool fire(const Notification& change);
  // For a participant that missed the transactions between two trees. As after a reconnection to
  // ZooKeeper, a node that came and went in between fires nothing.
  [[nodiscard]] std::vector<Notification> fire_between(const Tree& before, const Tree& after);
  void clear();
  void remove_node(const std::string& path) { nodes_.erase(path); }
  void remove_children(const std::string& path) { children_.erase(path); }

  [[nodiscard]] const std::set<std::string>& of_nodes() const { return nodes_; }
  [[nodiscard]] const std::set<std::string>& of_children() const { return children_; }
  [[nodiscard]] std::size_t size() const { return nodes_.size() + children_.size(); }

 private:
  std::set<std::string> nodes_;
  std::set<std::string> children_;
};

}  // namespace brokerlab::shm
