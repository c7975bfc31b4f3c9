// Each structure lists its fields once, for the encoder and the decoder alike.
#include "shm/encoding.h"

#include <cstring>
#include <type_traits>

namespace brokerlab::shm {
namespace {

class Encoder {
 public:
  [[nodiscard]] static std::uint32_t version() { return kLogVersion; }
  template <typename T>
  void field(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would be stored");
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void field(const std::string& text) {
    count(text.size());
    bytes_ += text;
  }
  void count(std::size_t size) { field(static_cast<std::uint32_t>(size)); }
  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// After the first field that is cut short, ok() is false and nothing more is read.
class Decoder {
 public:
  Decoder(std::string_view bytes, std::uint32_t version) : rest_(bytes), version_(version) {}

  [[nodiscard]] std::uint32_t version() const { return version_; }
  template <typename T>
  void field(T& value) {
    const std::string_view bytes = take(sizeof value);
    if (ok_) std::memcpy(&value, bytes.data(), sizeof value);
  }
  void field(bool& flag) {
    std::uint8_t byte = 0;
    field(byte);
    flag = byte != 0;
  }
  void field(std::string& text) { text = take(count()); }
  std::uint32_t count() {
    std::uint32_t size = 0;
    field(size);
    return size;
  }
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] bool finished() const { return ok_ && rest_.empty(); }

 private:
  std::string_view take(std::size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
  std::uint32_t version_;
  bool ok_ = true;
};

void describe_session(auto& coder, auto& session) {
  coder.field(session.owner);
  coder.field(session.timeout);
}

void describe_transaction(auto& coder, auto& transaction) {
  coder.field(transaction.kind);
  coder.field(transaction.session);
  coder.field(transaction.cause);
  if (coder.version() >= 2) coder.field(transaction.time_ms);
  if (transaction.kind == Transaction::Kind::kOpenSession) {
    describe_session(coder, transaction.opened);
  }
}

void describe_op(auto& coder, auto& op) {
  coder.field(op.kind);
  coder.field(op.ephemeral);
  coder.field(op.sequential);
  if (coder.version() >= 2) {
    coder.field(op.container);
    coder.field(op.is_null);
  }
  coder.field(op.version);
  coder.field(op.path);
  coder.field(op.data);
}

// The number of children is not stored, because it follows from the other nodes.
void describe_node(auto& coder, auto& path, auto& node) {
  coder.field(path);
  coder.field(node.data);
  coder.field(node.stat.czxid);
  coder.field(node.stat.mzxid);
  coder.field(node.stat.pzxid);
  coder.field(node.stat.version);
  coder.field(node.stat.cversion);
  coder.field(node.stat.ephemeral_owner);
  coder.field(node.cause);
  if (coder.version() < 2) return;
  coder.field(node.stat.ctime);
  coder.field(node.stat.mtime);
  coder.field(node.container);
  coder.field(node.is_null);
}

}  // namespace

std::string encode_transaction(const Transaction& transaction) {
  Encoder encoder;
  describe_transaction(encoder, transaction);
  encoder.count(transaction.ops.size());
  for (const Op& op : transaction.ops) describe_op(encoder, op);
  return encoder.take();
}

std::optional<Transaction> decode_transaction(std::string_view bytes, std::uint32_t version) {
  Decoder decoder(bytes, version);
  Transaction transaction;
  describe_transaction(decoder, transaction);
  for (std::uint32_t left = decoder.count(); left > 0 && decoder.ok(); --left) {
    Op& op = transaction.ops.emplace_back();
    describe_op(decoder, op);
    if (op.kind > Op::Kind::kCheck) return std::nullopt;
  }
  if (!decoder.finished() || transaction.kind > Transaction::Kind::kMulti) return std::nullopt;
  return transaction;
}

std::string Snapshot::encode(const Tree& tree) {
  Encoder encoder;
  encoder.field(tree.last_zxid_);
  encoder.field(tree.last_session_);
  encoder.count(tree.sessions_.size());
  for (const auto& [id, session] : tree.sessions_) {
    encoder.field(id);
    describe_session(encoder, session);
    encoder.field(session.czxid);
  }
  encoder.count(tree.nodes_.size());
  for (const auto& [path, node] : tree.nodes_) describe_node(encoder, path, node);
  return encoder.take();
}

std::optional<Tree> Snapshot::decode(std::string_view bytes, std::uint32_t version) {
  Decoder decoder(bytes, version);
  Tree tree;
  decoder.field(tree.last_zxid_);
  decoder.field(tree.last_session_);
  for (std::uint32_t left = decoder.count(); left > 0 && decoder.ok(); --left) {
    SessionId id = SessionId::kNone;
    decoder.field(id);
    if (id == SessionId::kNone) return std::nullopt;
    describe_session(decoder, tree.sessions_[id]);
    if (version >= 2) decoder.field(tree.sessions_[id].czxid);
    tree.ephemerals_.try_emplace(id);
  }
  tree.nodes_.clear();
  tree.bytes_ = 0;
  for (std::uint32_t left = decoder.count(); left > 0 && decoder.ok(); --left) {
    std::string path;
    Node node;
    describe_node(decoder, path, node);
    if (!add_node(tree, std::move(path), std::move(node))) return std::nullopt;
  }
  if (!decoder.finished() || tree.nodes_.empty()) return std::nullopt;
  return tree;
}

// False if the node would break the tree's invariants.
bool Snapshot::add_node(Tree& tree, std::string path, Node node) {
  const SessionId owner = node.stat.ephemeral_owner;
  if (tree.nodes_.empty()) {
    if (path != "/" || owner != SessionId::kNone) return false;
  } else {
    if (!is_valid_path(path) || path <= tree.nodes_.rbegin()->first) return false;
    const auto parent = tree.nodes_.find(parent_of(path));
    if (parent == tree.nodes_.end()) return false;
    if (parent->second.stat.ephemeral_owner != SessionId::kNone) return false;
    ++parent->second.stat.child_count;
  }
  if (owner != SessionId::kNone) {
    if (!tree.sessions_.contains(owner)) return false;
    tree.ephemerals_[owner].insert(path);
  }
  tree.bytes_ += path.size() + node.data.size();
  tree.nodes_.emplace_hint(tree.nodes_.end(), std::move(path), std::move(node));
  return true;
}

}  // namespace brokerlab::shm
