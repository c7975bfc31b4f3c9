// The ZooKeeper client of a broker, or of one of the lab's own clients, on the registry in shared
// memory.
//
// Calls queue up, and are answered in a turn of the loop that first catches up with the registry.
// While the lab cuts its owner from the registry, no such turn is taken.
#pragma once
#include <deque>
#include <optional>
#include <set>

#include "brokerd/io/event_loop.h"
#include "brokerd/io/heartbeat_thread.h"
#include "brokerd/seam/registry_client.h"
#include "shm/registry.h"

namespace brokerlab::io {

class ShmRegistryClient : public RegistryClient {
 public:
  using ExpiryRecorder = std::function<void(const shm::Expiry&)>;  // Of anybody's session.

  // `on_ring` is called on the loop whenever the lab's bell has rung.
  ShmRegistryClient(EventLoop& loop, const LabFolder& lab, SessionOwner self, Duration tick,
                    ExpiryRecorder record_expiry, std::function<void()> on_ring);

  void connect(Duration session_timeout, Listener listener) override;
  void close(EventId cause) override;
  void read(std::vector<Read> reads, std::function<void(Readings)> done) override;
  void write(std::vector<shm::Op> ops, EventId cause,
             std::function<void(const shm::Outcome&)> done) override;

  // Tells the lab what is about to silence this broker.
  void blame(EventId cause);
  [[nodiscard]] bool is_reachable() const;

 private:
  void enqueue(std::function<void()> call);
  void take_turn();
  void catch_up();
  [[nodiscard]] Reading look_up(const Read& read);
  void sync_soon();

  EventLoop& loop_;
  std::string folder_;
  SessionOwner self_;
  ExpiryRecorder record_expiry_;
  std::function<void()> on_ring_;
  shm::Registry registry_;
  Listener listener_;
  SessionTerms terms_;
  shm::SessionId session_ = shm::SessionId::kNone;
  std::set<std::string> created_;  // The ephemeral nodes that this session has created.
  std::int64_t sessions_expired_ = 0;
  std::deque<std::function<void()>> calls_;
  Timer next_turn_;
  Timer sync_;
  UvHandle<uv_async_t> bell_;
  std::optional<HeartbeatThread> heartbeat_;
};

}  // namespace brokerlab::io
