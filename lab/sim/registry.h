// The registry in memory: shm's own tree and watches, with sessions on the simulated clock.
#pragma once
#include <deque>
#include <map>
#include <set>

#include "lab/sim/journal.h"
#include "shm/watches.h"

namespace brokerlab::sim {

class MemoryRegistryClient;

class MemoryRegistry {
 public:
  MemoryRegistry(Scheduler& scheduler, Chronicle& chronicle)
      : scheduler_(scheduler), chronicle_(chronicle) {}

  [[nodiscard]] const shm::Tree& tree() const { return tree_; }
  shm::Outcome apply(const shm::Transaction& transaction);

  // A broker that is cut off neither beats nor hears of changes.
  void cut(BrokerId broker) { cut_off_.insert(broker); }
  // Nobody reaches the registry, and session time stands still.
  void begin_outage();
  void heal();

 private:
  friend class MemoryRegistryClient;

  [[nodiscard]] bool is_reachable_by(BrokerId broker) const;
  [[nodiscard]] shm::SessionId open_session(BrokerId owner, Duration timeout);
  void close_session(shm::SessionId session, EventId cause);
  void beat(shm::SessionId session);
  void expire_if_overdue(shm::SessionId session);
  void ring_all();

  Scheduler& scheduler_;
  Chronicle& chronicle_;
  shm::Tree tree_;
  std::map<shm::SessionId, Instant> deadlines_;
  std::set<BrokerId> cut_off_;
  std::optional<Instant> outage_since_;
  std::vector<MemoryRegistryClient*> clients_;
};

// Each call takes its time, so other processes get in between any two.
class MemoryRegistryClient : public RegistryClient {
 public:
  MemoryRegistryClient(MemoryRegistry& registry, Loop& loop, Dice& dice, Latency latency,
                       BrokerId self);
  ~MemoryRegistryClient() override;

  void connect(Duration session_timeout, Listener listener) override;
  void close(EventId cause) override;
  void read(std::vector<Read> reads, std::function<void(Readings)> done) override;
  void write(std::vector<shm::Op> ops, EventId cause,
             std::function<void(const shm::Outcome&)> done) override;

 private:
  friend class MemoryRegistry;

  void keep_beating();
  void ring();
  void take_turn();
  void renew_session();

  MemoryRegistry& registry_;
  Loop& loop_;
  Dice& dice_;
  Latency latency_;
  BrokerId self_;
  Duration timeout_{};
  std::optional<Listener> listener_;  // From connect() to close().
  shm::SessionId session_ = shm::SessionId::kNone;
  EventId expiry_ = EventId::kNone;  // Of the last session that expired.
  std::int64_t sessions_expired_ = 0;
  shm::Watches watches_;
  std::vector<shm::Notification> fired_;
  std::deque<Task> calls_;
  bool has_turn_coming_ = false;
};

}  // namespace brokerlab::sim
