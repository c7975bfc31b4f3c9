// The tree of znodes and the rules for changing it. It does no I/O: every participant replays the
// same transactions into a tree of its own, and so does the simulator.
#pragma once
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "shm/lab_time.h"
#include "shm/znode.h"

namespace brokerlab::shm {

struct Node {
  std::string data;
  Stat stat;
  EventId cause = EventId::kNone;  // Of the last change to it or to its list of children.
  bool is_null = false;
  bool container = false;
  bool operator==(const Node&) const = default;
};

struct Session {
  std::string owner;  // For people to read, such as "broker-2".
  Duration timeout{};
  Zxid czxid = 0;  // The transaction that opened it. The tree fills it in.
  bool operator==(const Session&) const = default;
};

struct Transaction {
  enum class Kind : std::uint8_t { kOpenSession, kCloseSession, kMulti };
  Kind kind = Kind::kMulti;
  SessionId session = SessionId::kNone;
  Session opened;       // For kOpenSession.
  std::vector<Op> ops;  // For kMulti.
  EventId cause = EventId::kNone;
  std::int64_t time_ms = 0;  // It becomes the ctime or mtime of the nodes.
};

// A transaction with no session may do anything but create an ephemeral node.
class Tree {
 public:
  Tree();

  [[nodiscard]] const Node* find(std::string_view path) const;
  [[nodiscard]] std::vector<std::string> children(std::string_view path) const;  // Sorted names.
  // The paths of all nodes below that one. A parent comes before its children.
  [[nodiscard]] std::vector<std::string> descendants(std::string_view path) const;
  [[nodiscard]] const std::map<SessionId, Session>& sessions() const;
  [[nodiscard]] const std::set<std::string>& ephemerals(SessionId session) const;  // It is open.
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }  // Of all paths and data.
  [[nodiscard]] Zxid last_zxid() const;

  // Applies all of it, adding to `changes` what watches could see, or changes nothing.
  [[nodiscard]] Outcome apply(const Transaction& transaction, std::vector<Notification>& changes);
  // What `apply` would return.
  [[nodiscard]] Outcome check(const Transaction& transaction) const;

  [[nodiscard]] SessionId last_session() const;  // The highest id ever opened.
  // Leaves zxids and session ids unused.
  void skip_zxids(Zxid count);
  void skip_sessions(std::uint64_t count);

  bool operator==(const Tree&) const = default;

 private:
  friend class Snapshot;
  class Trial;

  void commit(const Op& op, const Outcome::Result& result, EventId cause,
              std::vector<Notification>& changes);
  void remove(const std::string& path, EventId cause, std::vector<Notification>& changes);
  void note_child(std::string_view path, int added, EventId cause,
                  std::vector<Notification>& changes);

  std::map<std::string, Node, std::less<>> nodes_;  // By path, so parents come first.
  std::size_t bytes_ = 0;
  std::map<SessionId, Session> sessions_;
  std::map<SessionId, std::set<std::string>> ephemerals_;  // Has a key for each session.
  Zxid last_zxid_ = 0;
  SessionId last_session_ = SessionId::kNone;
};

[[nodiscard]] bool is_valid_path(std::string_view path);
[[nodiscard]] std::string_view parent_of(std::string_view path);

}  // namespace brokerlab::shm
