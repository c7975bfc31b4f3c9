// The keeper is a small process that runs for as long as a lab is up, even with every broker dead.
// It holds the claims on the lab's ports, notes whose connections wait at a paused broker (see
// brokerd/io/peer_check.h), and ends the lab's processes if the folder is deleted.
#pragma once
#include <map>

#include "brokerd/io/port_book.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// The claims that a command has made, until it hands them to the keeper.
class PortClaims {
 public:
  explicit PortClaims(const std::string& lab)
      : book_(io::LabFolder{lab}), entries_(io::LabFolder{lab}) {}

  [[nodiscard]] const io::PortBook& book() const { return book_; }
  // Returns false if another lab has the port.
  bool claim(std::int32_t port);
  [[nodiscard]] std::int32_t claim_free_port();
  // Makes sure that a keeper runs, and that it holds the ports in each node's settings and the
  // ZooKeeper port. `has_fewer` says that it must give up a port.
  void hand_over(Context& context, bool has_fewer = false);

 private:
  io::PortBook book_;
  // This is a second PortBook, because a PortBook does not see its own claims.
  io::PortBook entries_;
  std::map<std::int32_t, Descriptor> claims_;
  bool has_news_ = false;
};

[[nodiscard]] Command keeper_command();

}  // namespace brokerlab::lab
