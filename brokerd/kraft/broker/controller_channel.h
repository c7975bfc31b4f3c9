// Carries a broker's requests to the active controller, one at a time and in order. It sends a
// request again if no answer comes, or if the receiver is not the active controller, until its time
// is up. So the controller may get a request twice. Kafka: NodeToControllerChannelManager.
#pragma once
#include <deque>
#include <functional>

#include "brokerd/context/broker_context.h"
#include "brokerd/net/backoff.h"

namespace brokerlab::kraft {

// How long Kafka tries to deliver anything but a heartbeat or a change of an ISR.
inline constexpr Duration kDeliveryTimeMax = std::chrono::seconds{60};

class ControllerChannel {
 public:
  ControllerChannel(BrokerContext& broker, Duration time_max);

  // `done` gets nothing if the time is up. It is never called from inside.
  template <class Request>
  void send(Request request, PeerClient::Done<Request> done) {
    const auto on_response = [this, done](std::optional<typename Request::Response> response) {
      if (!response || response->error == Error::kNotController) return try_again();
      finish_first();
      done(std::move(response));
    };
    enqueue({.send =
                 [this, on_response, request = std::move(request)](const BrokerInfo& controller) {
                   client_.call(controller, request, on_response);
                 },
             .give_up = [done] { done(std::nullopt); }});
  }

  // See PeerClient::notify.
  template <class Request>
  void notify(const Request& request) {
    client_.notify(request);
  }

  // Call it whenever the active controller may have changed.
  void follow_controller();

 private:
  struct Waiting {
    std::function<void(const BrokerInfo& controller)> send;
    std::function<void()> give_up;
    Instant deadline{};
    bool was_tried = false;
  };

  void enqueue(Waiting waiting);
  void send_after(Duration delay);
  void send_first();
  void try_again();
  void finish_first();

  BrokerContext& broker_;
  Duration time_max_;
  PeerClient client_;
  BrokerId asked_ = kNoBroker;
  std::deque<Waiting> queue_;  // The first is on its way while `client_` is busy.
  Backoff backoff_;
  Timer timer_;
};

}  // namespace brokerlab::kraft
