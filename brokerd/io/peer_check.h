// Who may use a lab's ports: its owner and root. The kernel says who owns the other end.
//
// The kernel forgets that soon after the other end has closed, and a paused broker may accept the
// connection minutes later. So the lab's keeper looks at the connections that wait to be accepted,
// and leaves a note for each that is the owner's. A peer that nobody saw in time is unknown, and
// is refused.
#pragma once
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "brokerd/io/lab_folder.h"
#include "brokerd/io/port_book.h"
#include "brokerd/io/socket_table.h"

namespace brokerlab::io {

// While this file exists, a lab serves everybody.
[[nodiscard]] std::string other_users_file(const LabFolder& lab);

struct Stranger {
  std::optional<uid_t> user;  // Nothing if it has closed, or is not on this machine.
};

// Nothing if the peer may be served. Without a lab, the owner is this process's user.
[[nodiscard]] std::optional<Stranger> check_peer(const std::optional<LabFolder>& lab,
                                                 SocketAddress ours, SocketAddress theirs);

// Makes a message for a refusal, but for each user only once a minute: a client retries without
// end.
class RefusalLog {
 public:
  RefusalLog() = default;
  explicit RefusalLog(const char* rule) : rule_(rule) {}

  [[nodiscard]] std::optional<std::string> line_for(const Stranger& stranger,
                                                    const std::string& address,
                                                    std::chrono::steady_clock::time_point now);

 private:
  const char* rule_ =
      "A lab serves only its owner and root. To let others in: ctl up --allow-other-users";
  std::chrono::steady_clock::time_point minute_ends_;
  std::set<std::optional<uid_t>> named_;
  std::int64_t untold_ = 0;
};

// Checks the peer of a socket that has just been accepted. It gives `warn` a line about a refusal.
[[nodiscard]] bool admits_peer(const std::optional<LabFolder>& lab, int socket,
                               RefusalLog& refusals,
                               const std::function<void(const std::string&)>& warn);

// The keeper's side.
class BacklogWatch {
 public:
  explicit BacklogWatch(LabFolder lab);
  void look();

 private:
  void note_waiting_peers(const std::set<std::uint16_t>& ports);

  LabFolder lab_;
  PortBook ports_;
  std::map<std::string, int> notes_;  // By path, how many looks ago its connection last waited.
};

}  // namespace brokerlab::io
