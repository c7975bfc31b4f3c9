#include "brokerd/zookeeper/broker_channel.h"

#include <fmt/core.h>

#include "brokerd/events/controller.h"

namespace brokerlab::zookeeper {
namespace {

constexpr Milliseconds kResendDelay{100};

}  // namespace

BrokerChannel::BrokerChannel(BrokerContext& controller, BrokerInfo addressee)
    : journal_(controller.platform.journal),
      addressee_(std::move(addressee)),
      client_(controller.make_control_plane_client("controller.socket.timeout.ms")),
      retry_(controller.platform.clock) {}

void BrokerChannel::on_delivered() {
  failing_ = false;
  backoff_.reset();
  queue_.pop_front();
  if (!queue_.empty()) queue_.front()();
}

void BrokerChannel::on_undelivered(wire::ApiKey api, EventId cause) {
  if (!std::exchange(failing_, true)) {
    journal_.record({.what = event::RequestUndelivered{std::string(to_string(api))},
                     .cause = cause,
                     .broker = addressee_.id,
                     .text = fmt::format("Broker {} has not answered the controller's {}. It is "
                                         "still registered, so the controller only tries again.",
                                         addressee_.id, to_string(api))});
  }
  retry_.start(backoff_.next(kResendDelay), [this] { queue_.front()(); });
}

}  // namespace brokerlab::zookeeper
