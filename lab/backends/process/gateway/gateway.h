// The gateway's logic: ZooKeeper's sessions on top of the registry's. It has no socket and no
// timer.
//
// All that must last is in the registry. So if the gateway is killed, a client can connect to the
// next one with the same session, unless that has expired meanwhile.
#pragma once
#include <set>

#include "lab/backends/process/gateway/requests.h"
#include "shm/controls.h"
#include "shm/heartbeat.h"

namespace brokerlab::gateway {

// The registry has 512. The rest are for brokers, and for the lab's own clients.
inline constexpr std::size_t kClientSessionsMax = 200;
inline constexpr std::string_view kOutsideClientPrefix = "client@";  // Before its address.

class Gateway {
 public:
  Gateway(const io::LabFolder& lab, shm::Controls& controls, Duration tick, Duration session_max);

  // Call it before a frame is taken, and whenever the lab's bell has rung or a session is due to
  // end. It replays the registry, sends notifications, and ends the connections that have lost
  // their session.
  void catch_up();
  void take(Client& client, Bytes frame);
  void renew(Client& client);  // It counts as a heartbeat of that client.
  void drop(Client& client);   // Its connection has ended. Call it before the client is destroyed.
  void delete_empty_containers();

  // What this frame costs the brokers, which replay every write. A small write costs 1.
  [[nodiscard]] static std::int64_t cost_of(const Client& client, const Bytes& frame);

  [[nodiscard]] const shm::Tree& tree() const { return registry_.tree(); }
  [[nodiscard]] std::optional<Duration> until_next_expiry() {
    return heartbeat_.until_next_expiry();
  }
  [[nodiscard]] std::function<void()> sync_job() { return registry_.sync_job(); }

 private:
  void connect(Client& client, Bytes frame);
  [[nodiscard]] bool open_session(Client& client, Duration asked);
  [[nodiscard]] bool resume_session(Client& client, const ConnectRequest& request);
  void close_session(Client& client, std::int32_t xid);
  void end(Client& client);
  void follow_outage();
  [[nodiscard]] std::string password_of(shm::SessionId session) const;
  EventId record(const Client& client, const char* change, const std::string& predicate);

  std::string folder_;
  shm::Controls& controls_;
  Duration tick_;
  Duration session_max_;
  shm::Registry registry_;
  shm::Heartbeat heartbeat_;
  io::JournalFile journal_;
  std::set<Client*> clients_;  // Those that have a session.
  Requests requests_{registry_, journal_, clients_};
  bool is_out_ = false;
  std::set<shm::SessionId> cut_off_;  // The sessions whose connections the outage has ended.
  bool is_full_ = false;              // Only the first of several refusals in a row is an event.
};

}  // namespace brokerlab::gateway
