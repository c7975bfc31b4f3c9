#include "brokerd/kraft/broker/controller_channel.h"

#include <algorithm>

namespace brokerlab::kraft {
namespace {

constexpr Milliseconds kChannelRetryDelay{100};

}  // namespace

ControllerChannel::ControllerChannel(BrokerContext& broker, Duration time_max)
    : broker_(broker),
      time_max_(time_max),
      client_(broker.platform, peer_client_id(broker.id, broker.cluster_id),
              std::min(time_max, broker.settings.milliseconds("controller.socket.timeout.ms")),
              broker.control_plane_listener),
      timer_(broker.platform.clock) {}

void ControllerChannel::enqueue(Waiting waiting) {
  waiting.deadline = broker_.platform.clock.now() + time_max_;
  queue_.push_back(std::move(waiting));
  if (queue_.size() == 1) send_after(Duration::zero());
}

// Kafka waits for its request timeout here. The outcome is the same.
void ControllerChannel::follow_controller() {
  const BrokerInfo* const controller = broker_.control_plane->find_controller();
  if (controller == nullptr || (client_.busy() && controller->id == asked_)) return;
  if (client_.busy()) client_.abandon();
  backoff_.reset();
  send_after(Duration::zero());
}

void ControllerChannel::send_after(Duration delay) {
  if (!queue_.empty()) timer_.start(delay, [this] { send_first(); });
}

void ControllerChannel::send_first() {
  const Duration left = queue_.front().deadline - broker_.platform.clock.now();
  // A stall can use up all of the time before the first try.
  if (std::exchange(queue_.front().was_tried, true) && left <= Duration::zero()) {
    const std::function<void()> give_up = std::move(queue_.front().give_up);
    finish_first();
    return give_up();
  }
  const BrokerInfo* const controller = broker_.control_plane->find_controller();
  if (controller == nullptr) return send_after(std::min<Duration>(left, kChannelRetryDelay));
  asked_ = controller->id;
  queue_.front().send(*controller);
}

void ControllerChannel::try_again() { send_after(backoff_.next(kChannelRetryDelay)); }

void ControllerChannel::finish_first() {
  queue_.pop_front();
  backoff_.reset();
  send_after(Duration::zero());
}

}  // namespace brokerlab::kraft
