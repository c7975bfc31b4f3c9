#include "lab/backends/process/gateway/requests.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/registry.h"
#include "brokerd/zookeeper/znodes.h"
#include "lab/cluster/znode_writes.h"

namespace brokerlab::gateway {
namespace {

std::vector<Text> texts_of(const auto& strings) {
  std::vector<Text> texts;
  texts.reserve(strings.size());
  for (const std::string& text : strings) texts.push_back({text});
  return texts;
}

NodeStat stat_of(const shm::Stat& stat, const std::string& data) {
  return {stat, static_cast<std::int32_t>(data.size())};
}

bool allows_everything(const Acl& acl) {
  const Acl open;
  return acl.permissions == open.permissions && acl.scheme.bytes == open.scheme.bytes &&
         acl.id.bytes == open.id.bytes;
}

std::int64_t time_of_day_ms() {
  return std::chrono::system_clock::now().time_since_epoch() / Milliseconds{1};
}

}  // namespace

class Requests::Reply {
 public:
  Reply(Client& client, std::int32_t xid, const shm::Tree& tree)
      : client_(client), xid_(xid), tree_(tree) {}

  template <class... Parts>
  void succeed(const Parts&... parts) const {
    client_.send(frame_of(header(), parts...));
  }
  void fail(Status status) const { client_.send(frame_of(header(status))); }
  [[nodiscard]] ReplyHeader header(Status status = Status::kOk) const {
    return {xid_, tree_.last_zxid(), status};
  }

 private:
  Client& client_;
  std::int32_t xid_;
  const shm::Tree& tree_;
};

void Requests::answer(Client& client, const RequestHeader& header, wire::Reader& body) {
  const Reply reply(client, header.xid, registry_.tree());
  switch (header.op) {
    case OpCode::kPing:
      return reply.succeed();
    case OpCode::kExists:
    case OpCode::kGetData:
    case OpCode::kGetChildren:
    case OpCode::kGetChildrenAndStat:
      return read(client, header.op, body, reply);
    case OpCode::kSync:
    case OpCode::kGetAcl:
    case OpCode::kGetEphemerals:
    case OpCode::kCountDescendants:
      return describe_path(client, header.op, body, reply);
    case OpCode::kCreate:
    case OpCode::kCreateAndStat:
    case OpCode::kCreateContainer:
    case OpCode::kSetData:
    case OpCode::kDelete:
      return write_one(client, header.op, body, reply);
    case OpCode::kMulti:
      return write_multi(client, body, reply);
    case OpCode::kSetWatches:
      return set_watches_again(client, body, reply);
    case OpCode::kCheckWatches:
    case OpCode::kRemoveWatches:
      return find_watches(client, header.op, body, reply);
    default:
      note_refusal(client,
                   fmt::format("The registry lacks ZooKeeper's operation {}.", raw(header.op)));
      return reply.fail(Status::kUnimplemented);
  }
}

void Requests::note_refusal(Client& client, const std::string& reason) {
  if (std::exchange(client.has_been_refused, true)) return;
  journal_.record({.what = event::ClientRefused{client.owner.name},
                   .text = fmt::format("The gateway refuses {}. {}", client.owner.name, reason)});
}

// Of a node that does not exist, only `exists` leaves a watch.
void Requests::read(Client& client, OpCode op, wire::Reader& body, const Reply& reply) {
  Text path;
  bool sets_watch = false;
  body.field(path);
  body.field(sets_watch);
  if (!body.ok()) return reply.fail(Status::kMarshallingError);
  const shm::Tree& tree = registry_.tree();
  const shm::Node* const node = tree.find(path.bytes);
  const bool of_children = op == OpCode::kGetChildren || op == OpCode::kGetChildrenAndStat;
  if (sets_watch && (node != nullptr || op == OpCode::kExists) &&
      !add_watch(client, path.bytes, of_children))
    return reply.fail(Status::kBadArguments);
  if (node == nullptr) return reply.fail(Status::kNoNode);
  const NodeStat stat = stat_of(node->stat, node->data);
  if (op == OpCode::kExists) return reply.succeed(stat);
  if (op == OpCode::kGetData) return reply.succeed(Text{node->data, node->is_null}, stat);
  const std::vector<Text> children = texts_of(tree.children(path.bytes));
  op == OpCode::kGetChildren ? reply.succeed(children) : reply.succeed(children, stat);
}

void Requests::describe_path(Client& client, OpCode op, wire::Reader& body, const Reply& reply) {
  Text path;
  body.field(path);
  if (!body.ok()) return reply.fail(Status::kMarshallingError);
  // The gateway replays the whole log before each request, so a sync has nothing left to do.
  if (op == OpCode::kSync) return reply.succeed(path);
  const shm::Tree& tree = registry_.tree();
  if (op == OpCode::kGetEphemerals) {
    std::set<std::string> owned = tree.ephemerals(client.session);
    std::erase_if(owned, [&](const std::string& each) { return !each.starts_with(path.bytes); });
    return reply.succeed(texts_of(owned));
  }
  const shm::Node* const node = tree.find(path.bytes);
  if (node == nullptr) return reply.fail(Status::kNoNode);
  if (op == OpCode::kGetAcl)
    return reply.succeed(std::vector{Acl{}}, stat_of(node->stat, node->data));
  reply.succeed(static_cast<std::int32_t>(tree.descendants(path.bytes).size()));
}

// It returns nothing if `op` is no write.
std::optional<Requests::Write> Requests::parse_write(Client& client, OpCode op,
                                                     wire::Reader& body) {
  using Kind = shm::Op::Kind;
  if (op == OpCode::kSetData) {
    SetDataRequest request;
    body.field(request);
    return Write{{.kind = Kind::kSet,
                  .path = request.path.bytes,
                  .data = std::move(request.data.bytes),
                  .version = request.version,
                  .is_null = request.data.is_null}};
  }
  if (op == OpCode::kDelete || op == OpCode::kCheck) {
    VersionRequest request;
    body.field(request);
    return Write{{.kind = op == OpCode::kDelete ? Kind::kDelete : Kind::kCheck,
                  .path = request.path.bytes,
                  .version = request.version}};
  }
  if (op != OpCode::kCreate && op != OpCode::kCreateAndStat && op != OpCode::kCreateContainer)
    return std::nullopt;

  CreateRequest request;
  body.field(request);
  using enum CreateRequest::Mode;
  const CreateRequest::Mode mode = request.mode;
  Write write{{.kind = Kind::kCreate,
               .path = request.path.bytes,
               .data = std::move(request.data.bytes),
               .ephemeral = mode == kEphemeral || mode == kEphemeralSequential,
               .sequential = mode == kPersistentSequential || mode == kEphemeralSequential,
               .container = mode == kContainer,
               .is_null = request.data.is_null}};
  write.wants_stat = op != OpCode::kCreate;
  if (mode < kPersistent || mode > kSequentialWithTtl) {
    write.status = Status::kBadArguments;
  } else if (mode > kContainer) {
    write.status = Status::kUnimplemented;  // As on a ZooKeeper with its default settings.
  } else if (request.acls.empty()) {
    write.status = Status::kInvalidAcl;
  } else if (std::ranges::none_of(request.acls, allows_everything)) {
    // To accept the node would promise a protection that it does not have.
    note_refusal(client, "The registry has no permissions. Create nodes that are open to anyone.");
    write.status = Status::kUnimplemented;
  }
  return write;
}

// Kafka's znodes are the only ones whose changes are events. `why` needs those as causes, and a
// student's loop over other nodes must not fill the journal.
EventId Requests::record_changes(const Client& client, const std::vector<shm::Op>& ops) {
  const auto changes_kafka = [](const shm::Op& op) {
    return op.kind != shm::Op::Kind::kCheck && znode::is_of_kafka(op.path);
  };
  if (std::ranges::none_of(ops, changes_kafka)) return EventId::kNone;
  const shm::Outcome trial = registry_.tree().check({.session = client.session, .ops = ops});
  EventId last = EventId::kNone;
  for (std::size_t i = 0; i < trial.results.size(); ++i) {
    const std::string& path = trial.results[i].path;
    if (changes_kafka(ops[i]) &&
        (last == EventId::kNone || znode::broker_in(path, znode::kBrokerIds)))
      last = journal_.record(lab::znode_event(client.owner.name, ops[i], path)).id;
  }
  return last;
}

Requests::Written Requests::commit(Client& client, const std::vector<Write>& writes) {
  std::vector<shm::Op> ops;
  for (const Write& write : writes) {
    if (write.status == Status::kOk) {
      ops.push_back(write.op);
      continue;
    }
    // The first operation that fails decides, and that may be an earlier one.
    const shm::Outcome earlier = registry_.tree().check({.session = client.session, .ops = ops});
    if (earlier.code != shm::Code::kOk) return {status_of(earlier.code), earlier.failed_op};
    return {write.status, ops.size()};
  }
  if (const auto limit = lab::limit_passed_by(ops, registry_.tree())) {
    note_refusal(client, *limit);
    return {Status::kBadArguments};
  }
  const EventId cause = record_changes(client, ops);
  shm::Outcome outcome = registry_.multi(client.session, std::move(ops), cause, time_of_day_ms());
  notify();  // A client hears of a change before any reply that reflects it.
  return {status_of(outcome.code), outcome.failed_op, std::move(outcome.results)};
}

void Requests::write_one(Client& client, OpCode op, wire::Reader& body, const Reply& reply) {
  const Write write = parse_write(client, op, body).value();
  if (!body.ok()) return reply.fail(Status::kMarshallingError);
  const Written written = commit(client, {write});
  if (written.status != Status::kOk) return reply.fail(written.status);
  const auto& [path, stat] = written.results.front();
  if (op == OpCode::kDelete) return reply.succeed();
  if (op == OpCode::kSetData) return reply.succeed(stat_of(stat, write.op.data));
  write.wants_stat ? reply.succeed(Text{path}, stat_of(stat, write.op.data))
                   : reply.succeed(Text{path});
}

// The header of the reply has no error even if the multi has failed. Each result then has one.
void Requests::write_multi(Client& client, wire::Reader& body, const Reply& reply) {
  std::vector<Write> writes;
  MultiHeader header;
  for (body.field(header); body.ok() && !header.done; body.field(header)) {
    std::optional<Write> write = parse_write(client, header.op, body);
    if (!write) return reply.fail(Status::kUnimplemented);
    writes.push_back(std::move(*write));
  }
  if (!body.ok()) return reply.fail(Status::kMarshallingError);
  const Written written = commit(client, writes);

  wire::Writer out(0, false);
  out.field(reply.header());
  for (std::size_t i = 0; i < writes.size(); ++i) {
    if (written.status != Status::kOk) {
      Status status = i < written.failed_op ? Status::kOk : Status::kNotAttempted;
      if (i == written.failed_op) status = written.status;
      out.field(MultiHeader{.op = OpCode::kError, .status = raw(status)});
      out.field(status);
      continue;
    }
    const shm::Op& op = writes[i].op;
    // In the order of shm::Op::Kind.
    constexpr OpCode kResults[] = {OpCode::kCreate, OpCode::kSetData, OpCode::kDelete,
                                   OpCode::kCheck};
    out.field(MultiHeader{
        .op = writes[i].wants_stat ? OpCode::kCreateAndStat : kResults[raw(op.kind)], .status = 0});
    if (op.kind == shm::Op::Kind::kCreate) out.field(Text{written.results[i].path});
    if (op.kind == shm::Op::Kind::kSet || writes[i].wants_stat)
      out.field(stat_of(written.results[i].stat, op.data));
  }
  out.field(MultiHeader{.done = true});
  client.send(out.finish_frame());
}

void Requests::notify() {
  for (const shm::Notification& change : registry_.take_notifications()) {
    for (Client* const client : clients_) {
      if (client->watches.fire(change))
        client->send(frame_of_notification(change.kind, change.path));
    }
  }
}

// A watch whose node has changed while the client was away fires at once. A node that came and went
// in that time fires nothing.
void Requests::set_watches_again(Client& client, wire::Reader& body, const Reply& reply) {
  using Kind = shm::Notification::Kind;
  SetWatchesRequest request;
  body.field(request);
  if (!body.ok()) return reply.fail(Status::kMarshallingError);
  bool is_within_limits = true;
  const auto fire_or_watch = [&](const std::vector<Text>& paths, bool of_children,
                                 const auto& missed) {
    for (const Text& path : paths) {
      if (const std::optional<Kind> kind = missed(registry_.tree().find(path.bytes))) {
        client.send(frame_of_notification(*kind, path.bytes));
      } else {
        is_within_limits = is_within_limits && add_watch(client, path.bytes, of_children);
      }
    }
  };
  const auto changed = [&](shm::Zxid shm::Stat::*zxid, Kind kind) {
    return [&request, zxid, kind](const shm::Node* node) -> std::optional<Kind> {
      if (node == nullptr) return Kind::kDeleted;
      return node->stat.*zxid > request.last_zxid_seen ? std::optional(kind) : std::nullopt;
    };
  };
  fire_or_watch(request.of_data, false, changed(&shm::Stat::mzxid, Kind::kDataChanged));
  fire_or_watch(request.of_missing_nodes, false, [](const shm::Node* node) {
    return node != nullptr ? std::optional(Kind::kCreated) : std::nullopt;
  });
  fire_or_watch(request.of_children, true, changed(&shm::Stat::pzxid, Kind::kChildrenChanged));
  is_within_limits ? reply.succeed() : reply.fail(Status::kBadArguments);
}

void Requests::find_watches(Client& client, OpCode op, wire::Reader& body, const Reply& reply) {
  enum class Which : std::int32_t { kChildren = 1, kData = 2, kBoth = 3 };
  Text path;
  Which which{};
  body.field(path);
  body.field(which);
  if (!body.ok() || which < Which::kChildren || which > Which::kBoth)
    return reply.fail(Status::kMarshallingError);
  const auto has_watch = [&](const Client* each) {
    return (which != Which::kChildren && each->watches.of_nodes().contains(path.bytes)) ||
           (which != Which::kData && each->watches.of_children().contains(path.bytes));
  };
  // ZooKeeper 3.8 answers a check with yes if any client has such a watch.
  if (op == OpCode::kCheckWatches)
    return std::ranges::any_of(clients_, has_watch) ? reply.succeed()
                                                    : reply.fail(Status::kNoWatcher);
  if (!has_watch(&client)) return reply.fail(Status::kNoWatcher);
  if (which != Which::kChildren) client.watches.remove_node(path.bytes);
  if (which != Which::kData) client.watches.remove_children(path.bytes);
  reply.succeed();
}

bool Requests::add_watch(Client& client, const std::string& path, bool of_children) {
  if ((of_children ? client.watches.of_children() : client.watches.of_nodes()).contains(path))
    return true;
  std::size_t of_all = 0;
  for (const Client* const each : clients_) of_all += each->watches.size();
  if (client.watches.size() >= kWatchesPerClientMax || of_all >= kWatchesMax ||
      path.size() > lab::kZnodePathBytesMax) {
    note_refusal(client, fmt::format("A client has at most {} watches, all have at most {} "
                                     "together, and a path has at most {} bytes.",
                                     kWatchesPerClientMax, kWatchesMax, lab::kZnodePathBytesMax));
    return false;
  }
  if (++watches_added_ > kWatchesMax) drop_unwanted_watches();
  of_children ? client.watches.watch_children(path) : client.watches.watch_node(path);
  of_children ? registry_.watch_children(path) : registry_.watch_node(path);
  return true;
}

void Requests::drop_unwanted_watches() {
  watches_added_ = 0;
  registry_.clear_watches();
  for (const Client* const client : clients_) {
    for (const std::string& path : client->watches.of_nodes()) registry_.watch_node(path);
    for (const std::string& path : client->watches.of_children()) registry_.watch_children(path);
  }
}

}  // namespace brokerlab::gateway
