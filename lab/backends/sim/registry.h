// The registry in memory: shm's own tree and watches, with sessions on the simulated clock.
#pragma once
#include <deque>
#include <map>

#include "brokerd/io/common/session_terms.h"
#include "lab/backends/sim/conditions.h"
#include "lab/backends/sim/journal.h"
#include "shm/sessions.h"
#include "shm/tree.h"
#include "shm/watches.h"

namespace brokerlab::sim {

class MemoryRegistryClient;

class MemoryRegistry {
 public:
  MemoryRegistry(Scheduler& scheduler, WorldJournal& journal, Conditions& conditions)
      : scheduler_(scheduler), world_journal_(journal), conditions_(conditions) {}

  [[nodiscard]] const shm::Tree& tree() const { return tree_; }
  shm::Outcome apply(const shm::Transaction& transaction);
  [[nodiscard]] std::vector<shm::SessionStatus> sessions() const;

  // Single heartbeats are not simulated. Call this when a process or a fault has changed, and it
  // finds the sessions that have fallen silent. It blames the latest event for them.
  void review_sessions();

  void close_all_sessions(EventId cause);

  std::function<void(const shm::Transaction&)> on_commit = [](const shm::Transaction&) {};

 private:
  friend class MemoryRegistryClient;
  struct Silence {
    Instant deadline;  // When an outage ends, the deadline is moved later.
    EventId blamed;
  };

  [[nodiscard]] bool is_beating(shm::SessionId session) const;
  [[nodiscard]] shm::SessionId open_session(const std::string& owner,
                                            const io::SessionTerms& terms);
  void close_session(shm::SessionId session, EventId cause);
  void expire_if_overdue(shm::SessionId session);
  void ring_all();

  Scheduler& scheduler_;
  WorldJournal& world_journal_;
  Conditions& conditions_;
  shm::Tree tree_;
  std::map<shm::SessionId, io::SessionTerms> terms_;
  std::map<shm::SessionId, Silence> silences_;
  std::optional<Instant> outage_since_;
  std::vector<MemoryRegistryClient*> clients_;
};

// Each call takes simulated time, so other processes can run between any two calls.
class MemoryRegistryClient : public RegistryClient {
 public:
  MemoryRegistryClient(MemoryRegistry& registry, Loop& loop, io::SessionOwner self, Duration tick);
  ~MemoryRegistryClient() override;

  void connect(Duration session_timeout, Listener listener) override;
  void close(EventId cause) override;
  void read(std::vector<Read> reads, std::function<void(Readings)> done) override;
  void write(std::vector<shm::Op> ops, EventId cause,
             std::function<void(const shm::Outcome&)> done) override;

 private:
  friend class MemoryRegistry;

  [[nodiscard]] bool is_in_touch() const;
  void ring();
  void take_turn();
  void renew_session();

  MemoryRegistry& registry_;
  Loop& loop_;
  io::SessionOwner self_;
  io::SessionTerms terms_;
  std::optional<Listener> listener_;  // From connect() to close().
  shm::SessionId session_ = shm::SessionId::kNone;
  EventId expiry_ = EventId::kNone;  // The event of the last session that expired.
  std::int64_t sessions_expired_ = 0;
  shm::Watches watches_;
  std::vector<shm::Notification> fired_;
  std::deque<Task> calls_;
  bool has_turn_coming_ = false;
};

}  // namespace brokerlab::sim
