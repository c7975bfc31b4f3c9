// A stopping broker's side of a controlled shutdown. It asks the controller to move its
// leaderships, and serves clients meanwhile. After a few tries it stops, even if it still leads.
#pragma once
#include <functional>

#include "brokerd/context/broker_context.h"

namespace brokerlab::zookeeper {

class ControlledShutdown {
 public:
  ControlledShutdown(BrokerContext& broker, EventId cause, std::function<void()> done);

 private:
  void try_once();
  void on_failed_try(const std::string& reason);

  BrokerContext& broker_;
  EventId cause_;
  std::function<void()> done_;
  PeerClient client_;
  std::int64_t tries_ = 0;
  Timer timer_;
};

}  // namespace brokerlab::zookeeper
