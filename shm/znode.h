// ZooKeeper's vocabulary: nodes, operations, errors and watch notifications.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shm/event_id.h"

namespace brokerlab::shm {

enum class SessionId : std::uint64_t { kNone = 0 };
using Zxid = std::int64_t;  // A transaction's place in the one history. The first is 1.
inline constexpr std::int32_t kAnyVersion = -1;

// Past either limit a transaction is refused with kBadArguments.
inline constexpr std::size_t kNodeBytesMax = std::size_t{1} << 20;
inline constexpr std::size_t kTransactionBytesMax = std::size_t{2} << 20;

inline constexpr std::size_t kSessionsMax = 512;  // Open at once.

enum class Code {
  kOk,
  kNoNode,
  kNodeExists,
  kBadVersion,
  kNotEmpty,
  kNoChildrenForEphemerals,
  kSessionExpired,
  kBadArguments,
};
// ZooKeeper's name for it, such as "NodeExists".
[[nodiscard]] std::string_view name_of(Code code);

struct Stat {
  Zxid czxid = 0;  // Created the node.
  Zxid mzxid = 0;  // Last set its data.
  Zxid pzxid = 0;  // Last added or removed a child.
  std::int32_t version = 0;
  std::int32_t cversion = 0;
  SessionId ephemeral_owner = SessionId::kNone;
  std::int64_t ctime = 0;  // These two are in milliseconds since 1970, and 0 if they are not known.
  std::int64_t mtime = 0;
  std::int32_t child_count = 0;
  bool operator==(const Stat&) const = default;
};

struct Op {
  enum class Kind : std::uint8_t { kCreate, kSet, kDelete, kCheck };
  Kind kind = Kind::kCheck;
  std::string path;
  std::string data;
  std::int32_t version = kAnyVersion;  // Set, delete and check fail unless the node is at it.
  bool ephemeral = false;
  bool sequential = false;  // Ten digits are added to the path.
  bool container = false;   // The node may be deleted once it has had children and has none.
  bool is_null = false;     // There is no data. ZooKeeper tells that from data of no bytes.
};

// What came of a list of operations, which apply together or not at all.
struct Outcome {
  struct Result {
    std::string path;
    Stat stat;  // Right after this operation. All zero after a delete.
  };
  Code code = Code::kOk;
  std::size_t failed_op = 0;    // Which one caused `code`.
  std::vector<Result> results;  // One per operation, on success.
};

struct Notification {
  enum class Kind { kCreated, kDeleted, kDataChanged, kChildrenChanged };
  Kind kind = Kind::kCreated;
  std::string path;
  EventId cause = EventId::kNone;  // As given with the transaction.
  bool operator==(const Notification&) const = default;
};
// ZooKeeper's name for it, such as "NodeDeleted".
[[nodiscard]] std::string_view name_of(Notification::Kind kind);

}  // namespace brokerlab::shm
