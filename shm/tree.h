// The tree of znodes and the rules for changing it. It does no I/O: every participant replays the
// same transactions into a tree of its own, and so does the simulator.
#pragma once
#include <map>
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
};

struct Session {
  std::string owner;  // For people to read, such as "broker-2".
  Duration timeout{};
};

struct Transaction {
  enum class Kind : std::uint8_t { kOpenSession, kCloseSession, kMulti };
  Kind kind = Kind::kMulti;
  SessionId session = SessionId::kNone;
  Session opened;       // For kOpenSession.
  std::vector<Op> ops;  // For kMulti.
  EventId cause = EventId::kNone;
};

class Tree {
 public:
  Tree();

  [[nodiscard]] const Node* find(std::string_view path) const;
  [[nodiscard]] std::vector<std::string> children(std::string_view path) const;  // Sorted names.
  [[nodiscard]] const std::map<SessionId, Session>& sessions() const;
  [[nodiscard]] Zxid last_zxid() const;

  // Applies all of it, adding to `changes` what watches could see, or changes nothing.
  [[nodiscard]] Outcome apply(const Transaction& transaction, std::vector<Notification>& changes);
};

}  // namespace brokerlab::shm
