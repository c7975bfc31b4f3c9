// The controller's channel to one broker, which may be itself: a queue of requests, sent one at a
// time over a connection that the controller opens.
//
// A request that gets no reply is sent again for as long as the broker is registered, and holds up
// this queue alone. The controller never waits for it, and never undoes an election because the
// winner has not heard. Kafka: RequestSendThread.
#pragma once
#include <deque>
#include <functional>

#include "brokerd/context/broker_context.h"
#include "brokerd/net/backoff.h"

namespace brokerlab::zookeeper {

class BrokerChannel {
 public:
  // Kafka's queue has no bound. Past this one, the controller drops the queue and tells the broker
  // everything again.
  static constexpr std::size_t kQueuedMax = 10'000;

  BrokerChannel(BrokerContext& controller, BrokerInfo addressee);

  // A reply with an error counts as delivered too.
  template <class Request>
  void send(Request request, EventId cause,
            std::function<void(const typename Request::Response&)> on_reply = nullptr) {
    request.broker_epoch = addressee_.epoch;
    queue_.emplace_back([this, request = std::move(request), cause, on_reply] {
      client_.call(addressee_, request, [this, cause, on_reply](const auto& response) {
        if (!response) return on_undelivered(Request::kApi.key, cause);
        on_delivered();
        if (on_reply) on_reply(*response);
      });
    });
    if (queue_.size() == 1) queue_.front()();
  }

  [[nodiscard]] std::size_t queued() const { return queue_.size(); }

 private:
  void on_delivered();
  void on_undelivered(wire::ApiKey api, EventId cause);

  Journal& journal_;
  BrokerInfo addressee_;
  PeerClient client_;
  std::deque<std::function<void()>> queue_;  // Only the first request is on its way.
  bool failing_ = false;
  Backoff backoff_;
  Timer retry_;
};

}  // namespace brokerlab::zookeeper
