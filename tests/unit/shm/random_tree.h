// Random transactions on so few paths and sessions that they often collide. For properties only.
#pragma once
#include "tests/unit/shm/support.h"

namespace brokerlab::shm::test {

// '-' sorts before '/' and '0' just after it, which is awkward for a tree kept in order of path.
inline const std::vector<std::string> kFewPaths = {"/",    "/a",     "/a-",    "/a0",
                                                   "/a/b", "/a/b/c", "/a/b-c", "/a-/b"};

inline int below(int limit) { return *rc::gen::resize(100, rc::gen::inRange(0, limit)); }

inline Op random_op() {
  using Kind = Op::Kind;
  return {.kind = *rc::gen::element(Kind::kCreate, Kind::kCreate, Kind::kCreate, Kind::kSet,
                                    Kind::kDelete, Kind::kCheck),
          .path = *rc::gen::elementOf(kFewPaths),
          .data = std::to_string(below(100)),
          .version = *rc::gen::element(kAnyVersion, kAnyVersion, 0, 1),
          .ephemeral = below(4) == 3,
          .sequential = below(8) == 7};
}

inline Transaction random_transaction() {
  using Kind = Transaction::Kind;
  Transaction transaction{.session = SessionId{static_cast<std::uint64_t>(below(3))},
                          .cause = EventId{static_cast<std::uint64_t>(below(100))}};
  const int choice = below(12);
  if (choice == 11) {
    transaction.kind = Kind::kCloseSession;
  } else if (choice >= 8) {
    transaction.kind = Kind::kOpenSession;
    transaction.opened = {"someone", 1s};
  } else {
    for (int left = 1 + below(3); left > 0; --left) transaction.ops.push_back(random_op());
  }
  return transaction;
}

// Returns what watches could have seen.
inline std::vector<Notification> grow_at_random(Tree& tree, int transactions_max) {
  std::vector<Notification> changes;
  for (int left = below(transactions_max); left > 0; --left) {
    static_cast<void>(tree.apply(random_transaction(), changes));
  }
  return changes;
}

}  // namespace brokerlab::shm::test
