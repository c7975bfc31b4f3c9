// ZooKeeper's client protocol. Each frame is a size and that many bytes, with big-endian integers.
// So the codec of Kafka's oldest versions can read and write it, except for strings.
//
// The first frame in each direction is about the session. After that a request is a RequestHeader
// and a body, and a reply is a ReplyHeader and, unless it has an error, a body.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "brokerd/wire/reader.h"
#include "brokerd/wire/writer.h"
#include "shm/tree.h"

namespace brokerlab::gateway {

inline constexpr std::size_t kFrameBytesMax = 0xfffff;  // ZooKeeper's default jute.maxbuffer.

enum class OpCode : std::int32_t {
  kCloseSession = -11,
  kError = -1,
  kCreate = 1,
  kDelete = 2,
  kExists = 3,
  kGetData = 4,
  kSetData = 5,
  kGetAcl = 6,
  kGetChildren = 8,
  kSync = 9,
  kPing = 11,
  kGetChildrenAndStat = 12,
  kCheck = 13,
  kMulti = 14,
  kCreateAndStat = 15,
  kCheckWatches = 17,
  kRemoveWatches = 18,
  kCreateContainer = 19,
  kSetWatches = 101,
  kGetEphemerals = 103,
  kCountDescendants = 104,
};

enum class Status : std::int32_t {
  kOk = 0,
  kNotAttempted = -2,  // An operation of a multi that comes after the one which failed.
  kMarshallingError = -5,
  kUnimplemented = -6,
  kBadArguments = -8,
  kNoNode = -101,
  kBadVersion = -103,
  kNoChildrenForEphemerals = -108,
  kNodeExists = -110,
  kNotEmpty = -111,
  kSessionExpired = -112,
  kInvalidAcl = -114,
  kNoWatcher = -121,
};
[[nodiscard]] Status status_of(shm::Code code);
[[nodiscard]] shm::Code code_of(Status status);  // kBadArguments if the registry has no such error.

// A string or a buffer: a length of 4 bytes, which is -1 for null, and the bytes.
struct Text {
  std::string bytes;
  bool is_null = false;
  static void describe(wire::Reader& reader, Text& self);
  static void describe(wire::Writer& writer, const Text& self);
};

struct ConnectRequest {
  std::int32_t protocol_version = 0;
  shm::Zxid last_zxid_seen = 0;
  std::int32_t timeout_ms = 0;
  shm::SessionId session = shm::SessionId::kNone;  // None asks for a new one.
  Text password;                                   // All but very old clients add a flag after it.
  static void describe(auto& wire, auto& self) {
    wire.field(self.protocol_version);
    wire.field(self.last_zxid_seen);
    wire.field(self.timeout_ms);
    wire.field(self.session);
    wire.field(self.password);
  }
};

struct ConnectResponse {
  std::int32_t protocol_version = 0;
  std::int32_t timeout_ms = 0;  // Zero tells the client that its session has expired.
  shm::SessionId session = shm::SessionId::kNone;
  Text password;
  static void describe(auto& wire, auto& self) {
    wire.field(self.protocol_version);
    wire.field(self.timeout_ms);
    wire.field(self.session);
    wire.field(self.password);
  }
};

struct RequestHeader {
  std::int32_t xid = 0;  // The reply has the same.
  OpCode op = OpCode::kPing;
  static void describe(auto& wire, auto& self) {
    wire.field(self.xid);
    wire.field(self.op);
  }
};

struct ReplyHeader {
  std::int32_t xid = 0;
  shm::Zxid zxid = 0;
  Status status = Status::kOk;
  static void describe(auto& wire, auto& self) {
    wire.field(self.xid);
    wire.field(self.zxid);
    wire.field(self.status);
  }
};

// It comes before each operation of a multi, and before each result. One with `done` ends the list.
struct MultiHeader {
  OpCode op = OpCode::kError;
  bool done = false;
  std::int32_t status = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.op);
    wire.field(self.done);
    wire.field(self.status);
  }
};

struct NodeStat {
  shm::Stat stat;
  std::int32_t data_length = 0;
  std::int32_t acl_version = 0;  // No list of permissions ever changes here.
  static void describe(auto& wire, auto& self) {
    wire.field(self.stat.czxid);
    wire.field(self.stat.mzxid);
    wire.field(self.stat.ctime);
    wire.field(self.stat.mtime);
    wire.field(self.stat.version);
    wire.field(self.stat.cversion);
    wire.field(self.acl_version);
    wire.field(self.stat.ephemeral_owner);
    wire.field(self.data_length);
    wire.field(self.stat.child_count);
    wire.field(self.stat.pzxid);
  }
};

// The default lets anybody do anything. It is the only one that the registry has.
struct Acl {
  std::int32_t permissions = 31;
  Text scheme{"world"};
  Text id{"anyone"};
  static void describe(auto& wire, auto& self) {
    wire.field(self.permissions);
    wire.field(self.scheme);
    wire.field(self.id);
  }
};

struct CreateRequest {
  enum class Mode : std::int32_t {
    kPersistent,
    kEphemeral,
    kPersistentSequential,
    kEphemeralSequential,
    kContainer,
    kWithTtl,
    kSequentialWithTtl,
  };
  Text path;
  Text data;
  std::vector<Acl> acls;
  Mode mode = Mode::kPersistent;
  static void describe(auto& wire, auto& self) {
    wire.field(self.path);
    wire.field(self.data);
    wire.field(self.acls);
    wire.field(self.mode);
  }
};

struct SetDataRequest {
  Text path;
  Text data;
  std::int32_t version = shm::kAnyVersion;
  static void describe(auto& wire, auto& self) {
    wire.field(self.path);
    wire.field(self.data);
    wire.field(self.version);
  }
};

// The body of a delete, and of a check.
struct VersionRequest {
  Text path;
  std::int32_t version = shm::kAnyVersion;
  static void describe(auto& wire, auto& self) {
    wire.field(self.path);
    wire.field(self.version);
  }
};

// A client that has connected again sends the watches that it had.
struct SetWatchesRequest {
  shm::Zxid last_zxid_seen = 0;
  std::vector<Text> of_data;
  std::vector<Text> of_missing_nodes;
  std::vector<Text> of_children;
  static void describe(auto& wire, auto& self) {
    wire.field(self.last_zxid_seen);
    wire.field(self.of_data);
    wire.field(self.of_missing_nodes);
    wire.field(self.of_children);
  }
};

[[nodiscard]] inline wire::Reader reader_of(Bytes frame) { return {std::move(frame), 0, false}; }

template <class... Parts>
[[nodiscard]] wire::Frame frame_of(const Parts&... parts) {
  wire::Writer writer(0, false);
  (writer.field(parts), ...);
  return writer.finish_frame();
}

[[nodiscard]] wire::Frame frame_of_notification(shm::Notification::Kind kind,
                                                const std::string& path);

// A request for a multi of these operations, as a client sends it.
struct MultiRequest {
  const std::vector<shm::Op>& ops;
  static void describe(wire::Writer& writer, const MultiRequest& self);
};

}  // namespace brokerlab::gateway
