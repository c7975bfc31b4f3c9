#include "lab/backends/sim/registry.h"

#include <algorithm>

#include "brokerd/io/common/expiry_event.h"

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
  if (outcome.code == shm::Code::kOk) on_commit(transaction);
  return outcome;
}

std::vector<shm::SessionStatus> MemoryRegistry::sessions() const {
  std::vector<shm::SessionStatus> all;
  for (const auto& [id, session] : tree_.sessions()) {
    const auto silence = silences_.find(id);
    all.push_back({id, session.owner, session.timeout,
                   silence == silences_.end()
                       ? session.timeout
                       : silence->second.deadline - outage_since_.value_or(scheduler_.lab_now())});
  }
  return all;
}

void MemoryRegistry::review_sessions() {
  const Instant now = scheduler_.lab_now();
  if (const auto since = std::exchange(outage_since_, std::nullopt)) {
    for (auto& [id, silence] : silences_) silence.deadline += now - *since;
  }
  if (conditions_.faults.outage) outage_since_ = now;
  for (const auto& [id, session] : tree_.sessions()) {
    if (is_beating(id)) {
      silences_.erase(id);
      continue;
    }
    if (!silences_.contains(id)) {
      const io::SessionTerms& terms = terms_.at(id);
      const Instant last_beat = now - conditions_.dice.up_to(terms.beat_interval);
      silences_[id] = {shm::session_deadline(last_beat, terms.timeout, terms.tick),
                       world_journal_.latest()};
    }
    scheduler_.after_lab_time(silences_[id].deadline - now,
                              [this, silent = id] { expire_if_overdue(silent); });
  }
  ring_all();
}

void MemoryRegistry::close_all_sessions(EventId cause) {
  while (!tree_.sessions().empty()) close_session(tree_.sessions().begin()->first, cause);
}

bool MemoryRegistry::is_beating(shm::SessionId session) const {
  return std::ranges::any_of(clients_, [&](const MemoryRegistryClient* client) {
    return client->session_ == session && !client->loop_.is_paused() &&
           !client->loop_.has_ended() &&
           conditions_.faults.find_cut(client->self_.party, shm::kRegistry) == nullptr;
  });
}

shm::SessionId MemoryRegistry::open_session(const std::string& owner,
                                            const io::SessionTerms& terms) {
  const shm::SessionId session = after(tree_.last_session());
  terms_[session] = terms;
  apply({.kind = shm::Transaction::Kind::kOpenSession,
         .session = session,
         .opened = {owner, terms.timeout}});
  return session;
}

void MemoryRegistry::close_session(shm::SessionId session, EventId cause) {
  terms_.erase(session);
  silences_.erase(session);
  apply({.kind = shm::Transaction::Kind::kCloseSession, .session = session, .cause = cause});
}

void MemoryRegistry::expire_if_overdue(shm::SessionId session) {
  const auto silence = silences_.find(session);
  if (outage_since_ || silence == silences_.end() ||
      silence->second.deadline > scheduler_.lab_now())
    return;
  const auto& [owner, timeout, czxid] = tree_.sessions().at(session);
  const EventId expiry =
      world_journal_.record("registry", io::expiry_event({.owner = owner,
                                                          .timeout = timeout,
                                                          .deadline = scheduler_.lab_now(),
                                                          .blamed = silence->second.blamed}));
  close_session(session, expiry);
  for (MemoryRegistryClient* client : clients_) {
    if (client->session_ == session) client->expiry_ = expiry;
  }
  ring_all();
}

void MemoryRegistry::ring_all() {
  for (MemoryRegistryClient* client : clients_) client->ring();
}

MemoryRegistryClient::MemoryRegistryClient(MemoryRegistry& registry, Loop& loop,
                                           io::SessionOwner self, Duration tick)
    : registry_(registry), loop_(loop), self_(std::move(self)), terms_{.tick = tick} {
  registry_.clients_.push_back(this);
}

MemoryRegistryClient::~MemoryRegistryClient() { std::erase(registry_.clients_, this); }

void MemoryRegistryClient::connect(Duration session_timeout, Listener listener) {
  terms_ = io::grant_session(session_timeout, terms_.tick);
  listener_ = std::move(listener);
  ring();
}

void MemoryRegistryClient::close(EventId cause) {
  listener_.reset();
  if (is_in_touch()) registry_.close_session(session_, cause);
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
        done(registry_.apply(
            {.session = session_, .ops = ops, .cause = cause, .time_ms = loop_.unix_time_ms()}));
      });
  ring();
}

bool MemoryRegistryClient::is_in_touch() const {
  return !loop_.has_ended() && registry_.conditions_.faults.reaches_registry(self_.party);
}

void MemoryRegistryClient::ring() {
  if (!listener_ || std::exchange(has_turn_coming_, true)) return;
  loop_.after(registry_.conditions_.delay(), [this] { take_turn(); });
}

// As in ZooKeeper, a client hears of a change before any answer that reflects it.
void MemoryRegistryClient::take_turn() {
  has_turn_coming_ = false;
  if (!listener_ || !is_in_touch()) return;
  if (!registry_.tree().sessions().contains(session_)) renew_session();
  for (const shm::Notification& change : std::exchange(fired_, {})) listener_->on_watch(change);
  if (calls_.empty() || loop_.has_ended()) return;
  const Task call = std::move(calls_.front());
  calls_.pop_front();
  call();
  if (!calls_.empty()) ring();
}

void MemoryRegistryClient::renew_session() {
  watches_.clear();
  fired_.clear();
  const shm::SessionId old = std::exchange(session_, registry_.open_session(self_.name, terms_));
  if (old == shm::SessionId::kNone) return;
  ++sessions_expired_;
  listener_->on_expired(expiry_);
}

}  // namespace brokerlab::sim
