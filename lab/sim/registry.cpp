#include "lab/sim/registry.h"

#include <fmt/core.h>

namespace brokerlab::sim {

shm::Outcome MemoryRegistry::apply(const shm::Transaction& transaction) {
  std::vector<shm::Notification> changes;
  shm::Outcome outcome = tree_.apply(transaction, changes);
  for (MemoryRegistryClient* client : clients_) {
    for (const shm::Notification& change : changes) {
      if (client->watches_.fire(change)) client->fired_.push_back(change);
    }
    if (!client->fired_.empty()) client->ring();
  }
  return outcome;
}

void MemoryRegistry::begin_outage() {
  if (!outage_since_) outage_since_ = scheduler_.now();
}

void MemoryRegistry::heal() {
  cut_off_.clear();
  if (const auto since = std::exchange(outage_since_, std::nullopt)) {
    for (auto& [session, deadline] : deadlines_) {
      deadline += scheduler_.now() - *since;
      scheduler_.after(deadline - scheduler_.now(),
                       [this, id = session] { expire_if_overdue(id); });
    }
  }
  ring_all();
}

bool MemoryRegistry::is_reachable_by(BrokerId broker) const {
  return !outage_since_ && !cut_off_.contains(broker);
}

shm::SessionId MemoryRegistry::open_session(BrokerId owner, Duration timeout) {
  const shm::SessionId session = after(tree_.last_session());
  apply({.kind = shm::Transaction::Kind::kOpenSession,
         .session = session,
         .opened = {actor_name(owner), timeout}});
  beat(session);
  return session;
}

void MemoryRegistry::close_session(shm::SessionId session, EventId cause) {
  deadlines_.erase(session);
  apply({.kind = shm::Transaction::Kind::kCloseSession, .session = session, .cause = cause});
}

void MemoryRegistry::beat(shm::SessionId session) {
  if (!tree_.sessions().contains(session)) return;
  const Duration timeout = tree_.sessions().at(session).timeout;
  deadlines_[session] = scheduler_.now() + timeout;
  scheduler_.after(timeout, [this, session] { expire_if_overdue(session); });
}

void MemoryRegistry::expire_if_overdue(shm::SessionId session) {
  const auto deadline = deadlines_.find(session);
  if (outage_since_ || deadline == deadlines_.end() || deadline->second > scheduler_.now()) return;
  const std::string owner = tree_.sessions().at(session).owner;
  const EventId expiry =
      chronicle_.record("registry", {.kind = "session-expired",
                                     .broker = broker_of_actor(owner),
                                     .text = fmt::format("The session of {} expires.", owner)});
  close_session(session, expiry);
  for (MemoryRegistryClient* client : clients_) {
    if (client->session_ == session) client->expiry_ = expiry;
  }
  ring_all();
}

void MemoryRegistry::ring_all() {
  for (MemoryRegistryClient* client : clients_) client->ring();
}

MemoryRegistryClient::MemoryRegistryClient(MemoryRegistry& registry, Loop& loop, Dice& dice,
                                           Latency latency, BrokerId self)
    : registry_(registry), loop_(loop), dice_(dice), latency_(latency), self_(self) {
  registry_.clients_.push_back(this);
}

MemoryRegistryClient::~MemoryRegistryClient() { std::erase(registry_.clients_, this); }

void MemoryRegistryClient::connect(Duration session_timeout, Listener listener) {
  timeout_ = session_timeout;
  listener_ = std::move(listener);
  keep_beating();
}

void MemoryRegistryClient::close(EventId cause) {
  listener_.reset();
  if (!loop_.has_ended() && registry_.is_reachable_by(self_)) {
    registry_.close_session(session_, cause);
  }
}

void MemoryRegistryClient::read(std::vector<Read> reads, std::function<void(Readings)> done) {
  calls_.emplace_back([this, reads = std::move(reads), done = std::move(done)] {
    Readings readings;
    for (const Read& one : reads) {
      if (one.watch && one.what == Read::What::kChildren) watches_.watch_children(one.path);
      if (one.watch && one.what == Read::What::kData) watches_.watch_node(one.path);
      readings.push_back(reading_of(registry_.tree(), one));
    }
    done(std::move(readings));
  });
  ring();
}

void MemoryRegistryClient::write(std::vector<shm::Op> ops, EventId cause,
                                 std::function<void(const shm::Outcome&)> done) {
  calls_.emplace_back(
      [this, ops = std::move(ops), cause, done = std::move(done), era = sessions_expired_] {
        if (era != sessions_expired_) return done({.code = shm::Code::kSessionExpired});
        done(registry_.apply({.session = session_, .ops = ops, .cause = cause}));
      });
  ring();
}

void MemoryRegistryClient::keep_beating() {
  if (!listener_) return;
  if (registry_.is_reachable_by(self_)) registry_.beat(session_);
  loop_.after(timeout_ / 3, [this] { keep_beating(); });
}

void MemoryRegistryClient::ring() {
  if (!listener_ || std::exchange(has_turn_coming_, true)) return;
  loop_.after(latency_.draw(dice_), [this] { take_turn(); });
}

// As in ZooKeeper, a client hears of a change before any answer that reflects it.
void MemoryRegistryClient::take_turn() {
  has_turn_coming_ = false;
  if (!listener_ || !registry_.is_reachable_by(self_)) return;
  if (!registry_.tree().sessions().contains(session_)) renew_session();
  for (const shm::Notification& change : std::exchange(fired_, {})) listener_->on_watch(change);
  if (calls_.empty()) return;
  const Task call = std::move(calls_.front());
  calls_.pop_front();
  call();
  if (!calls_.empty()) ring();
}

void MemoryRegistryClient::renew_session() {
  watches_.clear();
  fired_.clear();
  const shm::SessionId old = std::exchange(session_, registry_.open_session(self_, timeout_));
  if (old == shm::SessionId::kNone) return;
  ++sessions_expired_;
  listener_->on_expired(expiry_);
}

}  // namespace brokerlab::sim
