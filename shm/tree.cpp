// ZooKeeper's rules for a transaction. It is first tried on a scratch copy of the few nodes that
// it touches, so a refusal has nothing to undo and the cost does not depend on the tree's size.
#include "shm/tree.h"

#include <utf8proc.h>

#include <algorithm>
#include <cassert>

namespace brokerlab::shm {
namespace {

constexpr std::size_t kSequenceDigits = 10;
constexpr std::size_t kBytesPerOp = 16;  // Counted towards the limit beside its path and data.

// Versions wrap, as Java's do.
std::int32_t next_version(std::int32_t version) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(version) + 1);
}

// ZooKeeper forbids control characters, and some ranges of the 16-bit units of Java's strings.
// Every character that needs two such units, as an emoji does, falls into one of those ranges.
bool has_only_allowed_characters(std::string_view text) {
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
    const bool is_control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    if (size <= 0 || is_control || (code >= 0xd800 && code <= 0xf8ff) || code >= 0xfff0)
      return false;
    text.remove_prefix(size);
  }
  return true;
}

}  // namespace

bool is_valid_path(std::string_view path) {
  if (path == "/") return true;
  if (!path.starts_with('/') || !has_only_allowed_characters(path)) return false;
  while (!path.empty()) {
    path.remove_prefix(1);
    const std::string_view name = path.substr(0, path.find('/'));
    if (name.empty() || name == "." || name == "..") return false;
    path.remove_prefix(name.size());
  }
  return true;
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

// The tree as it would be part of the way through a multi.
class Tree::Trial {
 public:
  Trial(const Tree& tree, const Transaction& transaction)
      : tree_(tree),
        session_(transaction.session),
        zxid_(tree.last_zxid_ + 1),
        time_ms_(transaction.time_ms) {}

  Code run(const Op& op, Outcome::Result& result) {
    bytes_ += kBytesPerOp + op.path.size() + op.data.size();
    if (op.data.size() > kNodeBytesMax || bytes_ > kTransactionBytesMax) return Code::kBadArguments;
    if (op.kind == Op::Kind::kCreate) return create(op, result);

    if (!is_valid_path(op.path)) return Code::kBadArguments;
    if (op.kind == Op::Kind::kDelete && op.path == "/") return Code::kBadArguments;
    Sketch& node = sketch(op.path);
    if (!node.exists) return Code::kNoNode;
    if (op.version != kAnyVersion && op.version != node.stat.version) return Code::kBadVersion;
    if (op.kind == Op::Kind::kSet) {
      node.stat.mzxid = zxid_;
      node.stat.mtime = time_ms_;
      node.stat.version = next_version(node.stat.version);
    } else if (op.kind == Op::Kind::kDelete) {
      if (node.stat.child_count > 0) return Code::kNotEmpty;
      node = {};
      count_child(sketch(parent_of(op.path)), -1);
    }
    result = {.path = op.path, .stat = node.stat};
    return Code::kOk;
  }

 private:
  struct Sketch {
    bool exists = false;
    Stat stat;
  };

  Code create(const Op& op, Outcome::Result& result) {
    if (!is_valid_path(op.sequential ? op.path + '0' : op.path)) return Code::kBadArguments;
    if (op.ephemeral && session_ == SessionId::kNone) return Code::kSessionExpired;
    Sketch& parent = sketch(parent_of(op.path));
    if (!parent.exists) return Code::kNoNode;
    const std::string path = op.sequential ? op.path + sequence_number(parent) : op.path;
    Sketch& node = sketch(path);
    if (node.exists) return Code::kNodeExists;
    if (parent.stat.ephemeral_owner != SessionId::kNone) return Code::kNoChildrenForEphemerals;

    node.exists = true;
    node.stat = {
        .czxid = zxid_, .mzxid = zxid_, .pzxid = zxid_, .ctime = time_ms_, .mtime = time_ms_};
    if (op.ephemeral) node.stat.ephemeral_owner = session_;
    count_child(parent, +1);
    result = {.path = path, .stat = node.stat};
    return Code::kOk;
  }

  // How many children the parent has ever had: cversion counts creations and deletions alike.
  static std::string sequence_number(const Sketch& parent) {
    const std::int64_t changes = static_cast<std::uint32_t>(parent.stat.cversion);
    const std::string digits = std::to_string((changes + parent.stat.child_count) / 2);
    return std::string(kSequenceDigits - digits.size(), '0') + digits;
  }

  void count_child(Sketch& parent, int added) const {
    parent.stat.child_count += added;
    parent.stat.cversion = next_version(parent.stat.cversion);
    parent.stat.pzxid = zxid_;
  }

  Sketch& sketch(std::string_view path) {
    const auto [touched, first_touch] = touched_.try_emplace(std::string(path));
    if (first_touch) {
      if (const Node* const node = tree_.find(path)) touched->second = {true, node->stat};
    }
    return touched->second;
  }

  const Tree& tree_;
  SessionId session_;
  Zxid zxid_;
  std::int64_t time_ms_;
  std::size_t bytes_ = 0;
  std::map<std::string, Sketch> touched_;
};

Tree::Tree() : nodes_{{"/", {}}}, bytes_(1) {}

const Node* Tree::find(std::string_view path) const {
  const auto found = nodes_.find(path);
  return found == nodes_.end() ? nullptr : &found->second;
}

std::vector<std::string> Tree::children(std::string_view path) const {
  std::vector<std::string> names;
  if (find(path) == nullptr) return names;
  const std::string prefix = path == "/" ? "/" : std::string(path) + '/';
  auto entry = nodes_.upper_bound(prefix);
  while (entry != nodes_.end() && entry->first.starts_with(prefix)) {
    const std::size_t slash = entry->first.find('/', prefix.size());
    if (slash == std::string::npos) {
      names.push_back(entry->first.substr(prefix.size()));
      ++entry;
    } else {  // Skip all that lies below this child: '0' is the character after '/'.
      entry = nodes_.lower_bound(entry->first.substr(0, slash) + '0');
    }
  }
  return names;
}

std::vector<std::string> Tree::descendants(std::string_view path) const {
  std::vector<std::string> paths;
  const std::string prefix = path == "/" ? "/" : std::string(path) + '/';
  auto entry = nodes_.upper_bound(prefix);
  for (; entry != nodes_.end() && entry->first.starts_with(prefix); ++entry)
    paths.push_back(entry->first);
  return paths;
}

const std::set<std::string>& Tree::ephemerals(SessionId session) const {
  return ephemerals_.at(session);
}

const std::map<SessionId, Session>& Tree::sessions() const { return sessions_; }
Zxid Tree::last_zxid() const { return last_zxid_; }
SessionId Tree::last_session() const { return last_session_; }
void Tree::skip_zxids(Zxid count) { last_zxid_ += count; }

void Tree::skip_sessions(std::uint64_t count) {
  last_session_ = SessionId{static_cast<std::uint64_t>(last_session_) + count};
}

Outcome Tree::check(const Transaction& transaction) const {
  const bool open = sessions_.contains(transaction.session);
  const bool sessionless = transaction.session == SessionId::kNone;
  if (transaction.kind == Transaction::Kind::kOpenSession) {
    return {.code = open || sessionless ? Code::kBadArguments : Code::kOk};
  }
  if (transaction.kind == Transaction::Kind::kCloseSession) {
    return {.code = open ? Code::kOk : Code::kSessionExpired};
  }
  if (!open && !sessionless) return {.code = Code::kSessionExpired};

  Outcome outcome;
  outcome.results.resize(transaction.ops.size());
  Trial trial(*this, transaction);
  for (std::size_t i = 0; i < transaction.ops.size(); ++i) {
    const Code code = trial.run(transaction.ops[i], outcome.results[i]);
    if (code != Code::kOk) return {.code = code, .failed_op = i};
  }
  return outcome;
}

Outcome Tree::apply(const Transaction& transaction, std::vector<Notification>& changes) {
  Outcome outcome = check(transaction);
  if (outcome.code != Code::kOk) return outcome;
  ++last_zxid_;
  switch (transaction.kind) {
    case Transaction::Kind::kOpenSession:
      sessions_[transaction.session] = {transaction.opened.owner, transaction.opened.timeout,
                                        last_zxid_};
      ephemerals_.try_emplace(transaction.session);
      last_session_ = std::max(last_session_, transaction.session);
      break;
    case Transaction::Kind::kCloseSession: {
      sessions_.erase(transaction.session);
      const auto owned = ephemerals_.extract(transaction.session);
      for (const std::string& path : owned.mapped()) remove(path, transaction.cause, changes);
      break;
    }
    case Transaction::Kind::kMulti:
      for (std::size_t i = 0; i < transaction.ops.size(); ++i) {
        commit(transaction.ops[i], outcome.results[i], transaction.cause, changes);
      }
      break;
  }
  return outcome;
}

void Tree::commit(const Op& op, const Outcome::Result& result, EventId cause,
                  std::vector<Notification>& changes) {
  if (op.kind == Op::Kind::kCheck) return;
  if (op.kind == Op::Kind::kDelete) return remove(op.path, cause, changes);

  Node& node = nodes_[result.path];
  bytes_ += op.data.size() - node.data.size();
  node.data = op.data;
  node.is_null = op.is_null && op.data.empty();
  node.stat = result.stat;
  node.cause = cause;
  if (op.kind == Op::Kind::kSet) {
    changes.push_back({Notification::Kind::kDataChanged, result.path, cause});
    return;
  }
  bytes_ += result.path.size();
  node.container = op.container && !op.ephemeral;
  if (op.ephemeral) ephemerals_.at(result.stat.ephemeral_owner).insert(result.path);
  changes.push_back({Notification::Kind::kCreated, result.path, cause});
  note_child(parent_of(result.path), +1, cause, changes);
}

void Tree::remove(const std::string& path, EventId cause, std::vector<Notification>& changes) {
  const auto removed = nodes_.extract(path);
  assert(!removed.empty());
  bytes_ -= path.size() + removed.mapped().data.size();
  const auto owned = ephemerals_.find(removed.mapped().stat.ephemeral_owner);
  if (owned != ephemerals_.end()) owned->second.erase(path);
  changes.push_back({Notification::Kind::kDeleted, path, cause});
  note_child(parent_of(path), -1, cause, changes);
}

void Tree::note_child(std::string_view path, int added, EventId cause,
                      std::vector<Notification>& changes) {
  Node& parent = nodes_.find(path)->second;
  parent.stat.child_count += added;
  parent.stat.cversion = next_version(parent.stat.cversion);
  parent.stat.pzxid = last_zxid_;
  parent.cause = cause;
  changes.push_back({Notification::Kind::kChildrenChanged, std::string(path), cause});
}

}  // namespace brokerlab::shm
