#include "brokerd/io/shm_registry_client.h"

#include <algorithm>
#include <utility>

namespace brokerlab::io {
namespace {

constexpr Milliseconds kRegistrySyncDelay{100};  // A failover's writes are over by then.

}  // namespace

ShmRegistryClient::ShmRegistryClient(EventLoop& loop, const LabFolder& lab, SessionOwner self,
                                     Duration tick, ExpiryRecorder record_expiry,
                                     std::function<void()> on_ring)
    : loop_(loop),
      folder_(lab.shm()),
      self_(std::move(self)),
      record_expiry_(std::move(record_expiry)),
      on_ring_(std::move(on_ring)),
      registry_(folder_),
      terms_{.tick = tick},
      next_turn_(loop),
      sync_(loop),
      bell_(this, loop.uv(), uv_async_init, [](uv_async_t* bell) noexcept {
        auto* client = owner_of<ShmRegistryClient>(bell);
        client->loop_.note_ring();
        client->take_turn();
        client->on_ring_();
      }) {}

void ShmRegistryClient::connect(Duration session_timeout, Listener listener) {
  terms_ = grant_session(session_timeout, terms_.tick);
  listener_ = std::move(listener);
  heartbeat_.emplace(folder_, self_.party, terms_, [bell = bell_.get()] { uv_async_send(bell); });
}

void ShmRegistryClient::close(EventId cause) {
  heartbeat_.reset();
  calls_.clear();
  if (session_ == shm::SessionId::kNone) return;
  if (is_reachable()) registry_.close_session(session_, cause);
  session_ = shm::SessionId::kNone;
}

void ShmRegistryClient::read(std::vector<Read> reads, std::function<void(Readings)> done) {
  enqueue([this, reads = std::move(reads), done = std::move(done)] {
    Readings readings;
    readings.reserve(reads.size());
    for (const Read& one : reads) readings.push_back(look_up(one));
    done(std::move(readings));
  });
}

void ShmRegistryClient::write(std::vector<shm::Op> ops, EventId cause,
                              std::function<void(const shm::Outcome&)> done) {
  enqueue([this, ops = std::move(ops), cause, done = std::move(done), era = sessions_expired_] {
    if (era != sessions_expired_) return done({.code = shm::Code::kSessionExpired});
    const shm::Outcome outcome = registry_.multi(session_, ops, cause, loop_.unix_time_ms());
    // If the session expires, the removal of its nodes will say why.
    for (std::size_t i = 0; i < outcome.results.size(); ++i) {
      if (!ops[i].ephemeral) continue;
      created_.insert(outcome.results[i].path);
      registry_.watch_node(outcome.results[i].path);
    }
    sync_soon();
    done(outcome);
  });
}

void ShmRegistryClient::blame(EventId cause) {
  if (session_ != shm::SessionId::kNone) registry_.blame(session_, cause);
}

bool ShmRegistryClient::is_reachable() const {
  return loop_.controls().faults().reaches_registry(self_.party);
}

void ShmRegistryClient::enqueue(std::function<void()> call) {
  calls_.push_back(std::move(call));
  if (!next_turn_.running()) next_turn_.start(Duration::zero(), [this] { take_turn(); });
}

void ShmRegistryClient::take_turn() {
  while (heartbeat_ && is_reachable()) {
    catch_up();
    if (calls_.empty()) return;
    const std::function<void()> call = std::move(calls_.front());
    calls_.pop_front();
    call();
  }
}

void ShmRegistryClient::catch_up() {
  for (const shm::Expiry& expiry : registry_.expire_overdue()) record_expiry_(expiry);
  registry_.replay();
  const std::vector<shm::Notification> notifications = registry_.take_notifications();
  if (registry_.tree().sessions().contains(session_)) {
    for (const shm::Notification& notification : notifications) {
      if (notification.kind == shm::Notification::Kind::kDeleted) created_.erase(notification.path);
      listener_.on_watch(notification);
    }
    return;
  }
  const bool has_expired = session_ != shm::SessionId::kNone;
  registry_.clear_watches();
  session_ = registry_.open_session(self_.name, terms_.timeout);
  heartbeat_->keep_alive(session_);
  if (!has_expired) return;
  ++sessions_expired_;
  const std::set<std::string> created = std::exchange(created_, {});
  const auto removal = std::ranges::find_if(notifications, [&](const shm::Notification& change) {
    return change.kind == shm::Notification::Kind::kDeleted && created.contains(change.path);
  });
  listener_.on_expired(removal == notifications.end() ? EventId::kNone : removal->cause);
}

Reading ShmRegistryClient::look_up(const Read& read) {
  const bool wants_children = read.what == Read::What::kChildren;
  if (read.watch)
    wants_children ? registry_.watch_children(read.path) : registry_.watch_node(read.path);
  return reading_of(registry_.tree(), read);
}

void ShmRegistryClient::sync_soon() {
  if (sync_.running()) return;
  sync_.start(kRegistrySyncDelay, [this] { loop_.run_in_background(registry_.sync_job(), [] {}); });
}

}  // namespace brokerlab::io
