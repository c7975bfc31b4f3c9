#include "brokerd/io/heartbeat_thread.h"

#include <algorithm>
#include <utility>

namespace brokerlab::io {
namespace {

constexpr Milliseconds kExpiryReminder{5};  // While the loop is too busy to expire a session.

}  // namespace

HeartbeatThread::HeartbeatThread(const std::string& shm_folder, shm::Party self,
                                 const SessionTerms& terms, std::function<void()> wake_loop)
    : controls_(shm_folder),
      heartbeat_(shm_folder),
      self_(self),
      terms_(terms),
      wake_loop_(std::move(wake_loop)),
      thread_([this] { run(); }) {}

HeartbeatThread::~HeartbeatThread() {
  stopping_ = true;
  controls_.ring();
  thread_.join();
}

void HeartbeatThread::keep_alive(shm::SessionId session) {
  session_ = session;
  controls_.ring();
}

void HeartbeatThread::run() {
  for (std::optional<std::uint32_t> seen; true;) {
    const std::uint32_t rings = controls_.rings();
    if (stopping_) return;
    if (std::exchange(seen, rings) != rings) wake_loop_();
    controls_.wait_for_ring(rings, beat_and_watch());
  }
}

// Returns how long to sleep, in real time.
std::optional<Duration> HeartbeatThread::beat_and_watch() {
  if (!controls_.faults().reaches_registry(self_)) return std::nullopt;
  const shm::SessionId session = session_;
  const Instant now = controls_.now();
  // An exact session is also renewed whenever the bell rings, so it has its full timeout left when
  // the lab stops its heartbeats.
  if (now >= next_beat_ || session != renewed_ || terms_.tick == Duration::zero()) {
    renewed_ = session;
    next_beat_ = now + terms_.beat_interval;
    if (session != shm::SessionId::kNone && !heartbeat_.beat(session, terms_.timeout, terms_.tick))
      wake_loop_();
  }
  const Duration until_expiry = heartbeat_.until_next_expiry().value_or(terms_.timeout);
  if (until_expiry > Duration::zero()) {
    return controls_.real_duration(std::min(until_expiry, next_beat_ - now));
  }
  wake_loop_();
  return kExpiryReminder;
}

}  // namespace brokerlab::io
