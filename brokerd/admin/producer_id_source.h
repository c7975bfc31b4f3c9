// A broker's stock of producer ids. When it runs out, the broker asks the controller for a block.
#pragma once
#include <deque>
#include <functional>
#include <optional>

#include "brokerd/context/broker_context.h"

namespace brokerlab {

class ProducerIdSource {
 public:
  using Taker = std::function<void(std::optional<std::int64_t>)>;

  explicit ProducerIdSource(BrokerContext& broker);

  // Gives nothing if the controller does not answer within a moment. The producer then asks again.
  void take(Taker taker);

 private:
  void serve();
  void refuse_all();

  BrokerContext& broker_;
  PeerClient client_;
  BrokerId asked_ = kNoBroker;
  std::int64_t next_ = 0;
  std::int64_t end_ = 0;
  std::deque<Taker> takers_;  // At most one for each connection.
  Timer patience_;
};

}  // namespace brokerlab
