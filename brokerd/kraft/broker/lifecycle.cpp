#include "brokerd/kraft/broker/lifecycle.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "brokerd/events/broker.h"
#include "brokerd/events/quorum.h"
#include "brokerd/log/log_manager.h"

namespace brokerlab::kraft {
namespace {

constexpr const char* kRegistrationTimeoutKey = "initial.broker.registration.timeout.ms";
constexpr std::chrono::minutes kControlledShutdownTimeMax{5};
constexpr Milliseconds kSecondShutdownRequestDelay{50};

std::string_view explain_registration_error(Error error) {
  switch (error) {
    case Error::kDuplicateBrokerRegistration:
      return " Another process with this id still has a session.";
    case Error::kInconsistentClusterId:
      return " Its log folder was formatted with another cluster id.";
    case Error::kInvalidRegistration:
      return " Another broker may have a copy of its meta.properties.";
    default:
      return "";
  }
}

}  // namespace

Lifecycle::Lifecycle(BrokerContext& broker, const BrokerConfig& config,
                     const MetadataLoader& loader, const Uuid& directory, EventId cause,
                     Listener listener)
    : broker_(broker),
      loader_(loader),
      listener_(std::move(listener)),
      interval_(broker.settings.milliseconds("broker.heartbeat.interval.ms")),
      channel_(broker, interval_),
      registration_{.broker = broker.id,
                    .cluster_id = broker.cluster_id,
                    .incarnation = broker.platform.random.uuid(),
                    .features = supported_features(),
                    .rack = config.rack,
                    .directories = {directory},
                    .previous_epoch = epoch_of_clean_stop(broker.platform.disk),
                    .cause = cause},
      cause_(cause),
      next_request_(broker.platform.clock),
      time_limit_(broker.platform.clock) {
  for (const auto& [name, endpoint] : config.listeners.advertised)
    registration_.listeners.push_back(
        {name, endpoint.host, static_cast<std::uint16_t>(endpoint.port)});
  time_limit_.start(broker.settings.milliseconds(kRegistrationTimeoutKey),
                    [this] { give_up_registering(); });
  send();
}

bool Lifecycle::has_replayed_registration() const {
  const Registration* const own = loader_.image().registration(broker_.id);
  return state_ != State::kRegistering && own != nullptr &&
         own->incarnation == registration_.incarnation;
}

void Lifecycle::ask_to_be_unfenced() {
  if (!std::exchange(is_ready_, true)) send_at_once();
}

void Lifecycle::begin_shutdown(EventId cause, std::function<void()> released) {
  assert(state_ == State::kRunning);
  state_ = State::kStopping;
  cause_ = cause;
  released_ = std::move(released);
  time_limit_.start(kControlledShutdownTimeMax, [this] { give_up_shutdown(); });
  send_at_once();
}

void Lifecycle::follow_controller() {
  channel_.follow_controller();
  if (!was_answered_ && !is_sending_) send_at_once();
}

void Lifecycle::send_after(Duration delay) {
  next_request_.start(std::exchange(has_news_, false) ? Duration::zero() : delay,
                      [this] { send(); });
}

void Lifecycle::send_at_once() {
  has_news_ = true;
  if (!is_sending_) send_after(Duration::zero());
}

wire::BrokerHeartbeatRequest Lifecycle::next_heartbeat() {
  last_heartbeat_ = broker_.platform.clock.now();
  return {.broker = broker_.id,
          .broker_epoch = broker_.epoch,
          .metadata_offset = loader_.end() + -1,
          .wants_fence = !is_ready_,
          .wants_shut_down = state_ == State::kStopping,
          .cause = state_ == State::kRunning ? std::nullopt : std::optional(cause_)};
}

void Lifecycle::send_heartbeat_if_overdue() {
  if (state_ != State::kRunning && state_ != State::kStopping) return;
  if (broker_.platform.clock.now() >= last_heartbeat_ + interval_)
    channel_.notify(next_heartbeat());
}

void Lifecycle::send() {
  is_sending_ = true;
  if (state_ == State::kRegistering) {
    return channel_.send(registration_,
                         [this](const auto& response) { on_registration_response(response); });
  }
  const wire::BrokerHeartbeatRequest request = next_heartbeat();
  channel_.send(
      request, [this, request](const auto& response) { on_heartbeat_response(request, response); });
}

void Lifecycle::on_registration_response(
    const std::optional<wire::BrokerRegistrationResponse>& response) {
  is_sending_ = false;
  was_answered_ = response.has_value();
  if (!response) return send_after(interval_);
  const Error error = response->error;
  const bool is_new_error = std::exchange(last_error_, error) != error;
  if (error == Error::kNone) {
    state_ = State::kStarting;
    broker_.epoch = response->broker_epoch;
    time_limit_.cancel();
    send_at_once();  // Its session begins with the first heartbeat.
    return listener_.on_registered();
  }
  send_after(interval_);
  if (!is_new_error) return;
  broker_.platform.journal.record(
      {.what = event::RegistrationRefused{to_string(error)},
       .cause = cause_,
       .text = fmt::format(
           "The controller refuses to register broker {}: {}.{} The broker will try again.",
           broker_.id, to_string(error), explain_registration_error(error))});
}

void Lifecycle::on_heartbeat_response(
    const wire::BrokerHeartbeatRequest& request,
    const std::optional<wire::BrokerHeartbeatResponse>& response) {
  is_sending_ = false;
  was_answered_ = response.has_value();
  if (state_ == State::kReleased) return;
  if (!response) return send_after(interval_);
  const Error error = response->error;
  if (std::exchange(last_error_, error) != error && error != Error::kNone) {
    broker_.platform.journal.warn(fmt::format(
        "The controller refuses this broker's heartbeats: {}. It has been unregistered, or another "
        "process has registered with its id. Restart it.",
        to_string(error)));
  }
  if (error != Error::kNone) return send_after(interval_);
  if (request.wants_shut_down) {
    if (response->should_shut_down) return release();
    return send_after(std::exchange(has_asked_to_stop_, true) ? interval_
                                                              : kSecondShutdownRequestDelay);
  }
  send_after(interval_);
  if (state_ != State::kStarting || response->is_fenced) return;
  state_ = State::kRunning;
  listener_.on_unfenced();
}

void Lifecycle::give_up_registering() {
  const std::string obstacle =
      last_error_ == Error::kNone
          ? "No active controller has answered. Start it again when most of "
            "controller.quorum.voters run and can be reached."
          : fmt::format("The controller's answer is {}.{}", to_string(last_error_),
                        explain_registration_error(last_error_));
  listener_.on_refused(fmt::format("it could not register in {} ms ({}). {}",
                                   broker_.settings.number(kRegistrationTimeoutKey),
                                   kRegistrationTimeoutKey, obstacle));
}

void Lifecycle::give_up_shutdown() {
  broker_.platform.journal.record(
      {.what = event::ShutdownTryFailed{1},
       .cause = cause_,
       .text = fmt::format("Broker {} stops waiting: no controller has released it in {} minutes.",
                           broker_.id, kControlledShutdownTimeMax.count())});
  release();
}

void Lifecycle::release() {
  state_ = State::kReleased;
  was_answered_ = true;
  next_request_.cancel();
  time_limit_.start(Duration::zero(), released_);
}

}  // namespace brokerlab::kraft
