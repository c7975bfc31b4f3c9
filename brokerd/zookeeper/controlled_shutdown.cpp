#include "brokerd/zookeeper/controlled_shutdown.h"

#include <fmt/core.h>

#include "brokerd/events/broker.h"
#include "brokerd/wire/controlled_shutdown.h"

namespace brokerlab::zookeeper {

ControlledShutdown::ControlledShutdown(BrokerContext& broker, EventId cause,
                                       std::function<void()> done)
    : broker_(broker),
      cause_(cause),
      done_(std::move(done)),
      client_(broker.make_client("controller.socket.timeout.ms")),
      timer_(broker.platform.clock) {
  timer_.start(Duration::zero(), [this] { try_once(); });
}

void ControlledShutdown::try_once() {
  const BrokerInfo* controller = broker_.control_plane->find_controller();
  if (controller == nullptr) return on_failed_try("it knows of no controller");
  const wire::ControlledShutdownRequest request{broker_.id, broker_.epoch, cause_};
  client_.call(*controller, request, [this](const auto& response) {
    if (!response) return on_failed_try("the controller did not answer");
    if (response->error != Error::kNone) return on_failed_try(to_string(response->error));
    if (response->remaining.empty()) return done_();
    const auto& first = response->remaining.front();
    const std::size_t more = response->remaining.size() - 1;
    on_failed_try(fmt::format("no other replica is in sync to take {}-{}{}", first.topic,
                              first.index, more > 0 ? fmt::format(" and {} more", more) : ""));
  });
}

void ControlledShutdown::on_failed_try(const std::string& reason) {
  const std::int64_t tries_max = broker_.settings.number("controlled.shutdown.max.retries");
  ++tries_;
  broker_.platform.journal.record(
      {.what = event::ShutdownTryFailed{tries_},
       .cause = cause_,
       .text = fmt::format("Broker {} could not hand over, in try {} of {}: {}.", broker_.id,
                           tries_, tries_max, reason)});
  if (tries_ >= tries_max) return done_();
  timer_.start(broker_.settings.milliseconds("controlled.shutdown.retry.backoff.ms"),
               [this] { try_once(); });
}

}  // namespace brokerlab::zookeeper
