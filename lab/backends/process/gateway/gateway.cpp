#include "lab/backends/process/gateway/gateway.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/crc32c.h"
#include "brokerd/events/registry.h"
#include "brokerd/seam/registry_client.h"
#include "lab/backends/process/gateway/plan.h"
#include "lab/command/types.h"

namespace brokerlab::gateway {
namespace {

constexpr std::size_t kPasswordBytes = 16;
constexpr std::int64_t kBytesPerCost = 4096;
constexpr std::int64_t kCostOfSession = 4;  // It is two writes and two events.

bool is_outside_client(const std::string& owner) { return owner.starts_with(kOutsideClientPrefix); }

}  // namespace

Gateway::Gateway(const io::LabFolder& lab, shm::Controls& controls, Duration tick,
                 Duration session_max)
    : folder_(lab.path),
      controls_(controls),
      tick_(tick),
      session_max_(session_max),
      registry_(lab.shm()),
      heartbeat_(lab.shm()),
      journal_(lab, kName, controls) {}

void Gateway::catch_up() {
  follow_outage();
  if (is_out_) return;
  for (const shm::Expiry& expiry : registry_.expire_overdue()) journal_.record(expiry);
  // As in ZooKeeper, a client learns of the expiry only when it connects again.
  for (Client* const client : std::vector(clients_.begin(), clients_.end())) {
    if (!tree().sessions().contains(client->session)) end(*client);
  }
  requests_.notify();
}

// To a client, an outage is a ZooKeeper that is down. When that returns, it gives each session a
// whole new timeout, so that its client has the time to connect again.
void Gateway::follow_outage() {
  const bool was_out = std::exchange(is_out_, controls_.faults().outage);
  while (is_out_ && !clients_.empty()) {
    cut_off_.insert((*clients_.begin())->session);
    end(**clients_.begin());
  }
  if (!was_out || is_out_) return;
  for (const auto& [id, session] : tree().sessions()) {
    if (cut_off_.contains(id)) (void)heartbeat_.beat(id, session.timeout, tick_);
  }
  cut_off_.clear();
}

void Gateway::take(Client& client, Bytes frame) {
  if (client.is_done) return;
  if (client.session == shm::SessionId::kNone) return connect(client, std::move(frame));
  wire::Reader reader = reader_of(std::move(frame));
  RequestHeader header;
  reader.field(header);
  if (!reader.ok()) return drop(client);
  renew(client);
  if (client.is_done) return;
  if (header.op == OpCode::kCloseSession) return close_session(client, header.xid);
  requests_.answer(client, header, reader);
}

void Gateway::renew(Client& client) {
  if (clients_.contains(&client) && !heartbeat_.beat(client.session, client.timeout, tick_))
    end(client);
}

void Gateway::connect(Client& client, Bytes frame) {
  wire::Reader reader = reader_of(std::move(frame));
  ConnectRequest request;
  reader.field(request);
  if (!reader.ok() || is_out_) return end(client);
  // Such a client has used another lab at this address. ZooKeeper, too, only hangs up on it.
  if (request.last_zxid_seen > tree().last_zxid()) return end(client);

  ConnectResponse response{.password = {std::string(kPasswordBytes, '\0')}};
  if (request.session == shm::SessionId::kNone) {
    if (!open_session(client, Milliseconds(request.timeout_ms))) return end(client);
  } else if (!resume_session(client, request)) {
    end(client);
  }
  if (!client.is_done) {
    response = {.timeout_ms = static_cast<std::int32_t>(client.timeout / Milliseconds(1)),
                .session = client.session,
                .password = {password_of(client.session)}};
    clients_.insert(&client);
    renew(client);
  }
  constexpr bool kIsReadOnly = false;
  client.send(reader.rest().empty() ? frame_of(response) : frame_of(response, kIsReadOnly));
}

bool Gateway::open_session(Client& client, Duration asked) {
  const auto is_of_program = [](const auto& each) { return is_outside_client(each.second.owner); };
  const bool was_full = std::exchange(
      is_full_, std::cmp_greater_equal(std::ranges::count_if(tree().sessions(), is_of_program),
                                       kClientSessionsMax) ||
                    tree().sessions().size() + 1 >= shm::kSessionsMax);
  if (is_full_) {
    if (!was_full) {
      requests_.note_refusal(
          client,
          fmt::format(
              "Programs have at most {} sessions at once. Close those that you no longer use.",
              kClientSessionsMax));
    }
    return false;
  }
  client.timeout = io::grant_session(std::min(asked, session_max_), tick_).timeout;
  client.session = registry_.open_session(client.owner.name, client.timeout);
  record(client, "opened", "opens a session of " + lab::format_duration(client.timeout) + ".");
  return true;
}

bool Gateway::resume_session(Client& client, const ConnectRequest& request) {
  const auto found = tree().sessions().find(request.session);
  if (found == tree().sessions().end() || request.password.bytes != password_of(request.session) ||
      !heartbeat_.beat(request.session, found->second.timeout, tick_)) {
    return false;
  }
  const auto before = std::ranges::find(clients_, request.session, &Client::session);
  if (before != clients_.end()) end(**before);
  client.session = request.session;
  client.timeout = found->second.timeout;
  client.owner.name = found->second.owner;
  registry_.blame(client.session, EventId::kNone);
  record(client, "reconnected", "has connected again, and keeps its session.");
  return true;
}

void Gateway::close_session(Client& client, std::int32_t xid) {
  registry_.close_session(client.session, record(client, "closed", "closes its session."));
  requests_.notify();
  client.send(frame_of(ReplyHeader{xid, tree().last_zxid()}));
  end(client);
}

// A lost connection ends no session. The lab itself says what has silenced a client that it knows.
void Gateway::drop(Client& client) {
  if (clients_.contains(&client)) {
    const EventId cause = record(client, "disconnected",
                                 "has lost its connection. Its session lasts until it expires.");
    if (is_outside_client(client.owner.name)) registry_.blame(client.session, cause);
  }
  end(client);
}

void Gateway::end(Client& client) {
  clients_.erase(&client);
  client.watches.clear();
  client.is_done = true;
}

// It keeps a client from taking up a session by mistake, such as one that has the same id in
// another lab. It is no secret, because only the lab's owner can connect.
std::string Gateway::password_of(shm::SessionId session) const {
  const shm::Session& opened = tree().sessions().at(session);
  return fmt::format("{:08x}{:08x}", crc32c(folder_),
                     crc32c(fmt::format("{} {}", opened.owner, opened.czxid)));
}

void Gateway::delete_empty_containers() {
  if (is_out_) return;
  for (const std::string& path : tree().descendants("/")) {
    const shm::Node* const node = tree().find(path);
    if (node != nullptr && node->container && node->stat.child_count == 0 &&
        node->stat.cversion != 0)
      (void)registry_.multi(shm::SessionId::kNone, {delete_node(path)}, EventId::kNone);
  }
  requests_.notify();
}

std::int64_t Gateway::cost_of(const Client& client, const Bytes& frame) {
  if (client.session == shm::SessionId::kNone) return kCostOfSession;
  wire::Reader reader = reader_of(frame);
  RequestHeader header;
  reader.field(header);
  using enum OpCode;
  const auto size = std::ssize(frame.view());
  // A multi may have an operation for every few bytes.
  if (header.op == kMulti) return 1 + size / (kBytesPerCost / 16);
  constexpr OpCode kWrites[] = {kCreate, kCreateAndStat, kCreateContainer, kSetData, kDelete};
  return std::ranges::count(kWrites, header.op) > 0 ? 1 + size / kBytesPerCost : 0;
}

EventId Gateway::record(const Client& client, const char* change, const std::string& predicate) {
  return journal_
      .record({.what = event::ClientSession{client.owner.name, change},
               .text = fmt::format("{} {}", client.owner.name, predicate)})
      .id;
}

}  // namespace brokerlab::gateway
