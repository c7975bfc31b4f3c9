// A small ZooKeeper client. Calls are answered in order and never from inside the call. While the
// registry is out of reach they simply wait, and the broker does not even learn that its session
// has expired.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "brokerd/base/event.h"
#include "shm/tree.h"

namespace brokerlab {

struct Read {
  enum class What { kData, kChildren };
  std::string path;
  What what = What::kData;
  bool watch = false;  // Tell me, once, when this changes.
};

struct Reading {
  bool exists = false;
  std::string data;
  std::vector<std::string> children;
  shm::Stat stat;
  EventId cause = EventId::kNone;  // Of the node's last change.
};
using Readings = std::vector<Reading>;

[[nodiscard]] inline Reading reading_of(const shm::Tree& tree, const Read& read) {
  const shm::Node* node = tree.find(read.path);
  if (node == nullptr) return {};
  if (read.what == Read::What::kData) return {true, node->data, {}, node->stat, node->cause};
  return {true, "", tree.children(read.path), node->stat, node->cause};
}

class RegistryClient {
 public:
  struct Listener {
    // The session's ephemeral nodes and watches are gone, and the writes that waited will fail.
    // Later calls use a new session.
    std::function<void(EventId cause)> on_expired;
    std::function<void(const shm::Notification&)> on_watch;
  };

  virtual ~RegistryClient() = default;
  virtual void connect(Duration session_timeout, Listener listener) = 0;
  virtual void close(EventId cause) = 0;

  virtual void read(std::vector<Read> reads, std::function<void(Readings)> done) = 0;
  virtual void write(std::vector<shm::Op> ops, EventId cause,
                     std::function<void(const shm::Outcome&)> done) = 0;
};

[[nodiscard]] inline shm::Op create_node(std::string path, std::string data = "") {
  const bool is_null = data.empty();  // As in the nodes that Kafka creates with no data.
  return {.kind = shm::Op::Kind::kCreate,
          .path = std::move(path),
          .data = std::move(data),
          .is_null = is_null};
}
[[nodiscard]] inline shm::Op create_ephemeral(std::string path, std::string data) {
  shm::Op op = create_node(std::move(path), std::move(data));
  op.ephemeral = true;
  return op;
}
[[nodiscard]] inline shm::Op set_node(std::string path, std::string data, std::int32_t version) {
  return {shm::Op::Kind::kSet, std::move(path), std::move(data), version};
}
[[nodiscard]] inline shm::Op delete_node(std::string path) {
  return {.kind = shm::Op::Kind::kDelete, .path = std::move(path)};
}
[[nodiscard]] inline shm::Op check_version(std::string path, std::int32_t version) {
  return {.kind = shm::Op::Kind::kCheck, .path = std::move(path), .version = version};
}

}  // namespace brokerlab
