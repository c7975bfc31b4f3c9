#include "lab/cluster/protocol/routing.h"

#include <fmt/core.h>

#include <algorithm>

#include "lab/cluster/quorum.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kControllerRetryRest{10};
constexpr Milliseconds kNewsWaitMax{500};
constexpr Milliseconds kNoQuorumWaitMax{500};  // This gives the broker time to read the request.

using AskController = std::function<Error(const BrokerStatus&, const CallOptions&)>;

// A leader that has lost its majority still appends records, until it notices and resigns.
std::optional<std::string> obstacle_to_requests(const Snapshot& cluster) {
  const auto believes_it_leads = [](const BrokerStatus& voter) {
    return voter.state == ProcessState::kRunning && voter.view && voter.view->is_controller;
  };
  if (std::ranges::any_of(cluster.controllers, believes_it_leads)) return std::nullopt;
  return quorum_obstacle(cluster);
}

[[noreturn]] void throw_no_quorum(const std::string& obstacle, bool sent) {
  const std::string error = to_string(Error::kRequestTimedOut);
  throw Refused(
      fmt::format("No controller is active: {}. Only the active controller can do this, so "
                  "Kafka's tools would wait until {}.{} Look at `ctl quorum`.",
                  obstacle, error, sent ? " The request was sent, and may still take effect." : ""),
      {error});
}

// The broker that is most likely to get a request through to the active controller.
const BrokerStatus* find_forwarder(const Snapshot& cluster) {
  const auto merit = [&](const BrokerStatus& broker) {
    return std::tuple(may_answer(cluster, broker), cluster.beats(broker), broker.serves());
  };
  const auto best = std::ranges::max_element(cluster.brokers, {}, merit);
  return best != cluster.brokers.end() && may_answer(cluster, *best) ? &*best : nullptr;
}

void await_replay(Context& context) {
  (void)context.wait_until({"every broker to replay it", kNewsWaitMax}, [&] {
    const Snapshot cluster = context.snapshot();
    const BrokerStatus* const active = cluster.find(cluster.controller);
    return active == nullptr ||
           (!active->view->controller_busy &&
            std::ranges::all_of(brokers_in_touch(cluster), [&](const BrokerStatus* broker) {
              return has_replayed_changes(cluster, *broker);
            }));
  });
}

// The request is sent even if there is no quorum. As on Kafka, the broker keeps it for a minute, so
// it takes effect if a controller is elected in that time.
void forward_to_controller(Context& context, Duration timeout, const AskController& ask) {
  const Duration began = context.client_time();
  const Duration deadline = began + timeout;
  const auto lost_quorum = [&]() -> std::optional<std::string> {
    if (context.client_time() < began + kNoQuorumWaitMax) return std::nullopt;
    return obstacle_to_requests(context.snapshot());
  };
  std::string obstacle;
  bool sent = false;
  const auto is_cut_off = [&](BrokerId broker) {
    if (context.client_time() < began + kNoQuorumWaitMax) return false;
    const Snapshot cluster = context.snapshot();
    return has_working_controller(cluster) &&
           !cluster.reaches_controller(broker, cluster.controller);
  };
  const auto attempt = [&] {
    if (const auto lost = lost_quorum()) throw_no_quorum(*lost, sent);
    const Snapshot cluster = context.snapshot();
    if (std::ranges::none_of(cluster.brokers, [](auto& each) { return !!each.process; })) {
      throw NoAnswer("No broker is running, so none can forward the request to the controller",
                     Error::kBrokerNotAvailable);
    }
    if (context.client_time() >= deadline && !obstacle.empty()) return false;
    const BrokerStatus* const broker = find_forwarder(cluster);
    if (broker == nullptr) {
      obstacle = "No broker answers clients, and a broker must forward this to the controller";
      return false;
    }
    if (sent && is_cut_off(broker->id)) {
      throw NoAnswer(
          "No broker that answers clients can reach the active controller. The request was sent, "
          "and may still take effect",
          Error::kRequestTimedOut);
    }
    obstacle =
        fmt::format("Broker {} was to forward this to the active controller, but {}", broker->id,
                    obstacle_to_controller(cluster, *broker).value_or("no answer came"));
    sent = true;
    const auto is_hopeless = [&] { return lost_quorum() || is_cut_off(broker->id); };
    try {
      const CallOptions patience{.timeout = deadline - context.client_time(),
                                 .should_give_up = is_hopeless};
      return ask(*broker, patience) != Error::kNotController;
    } catch (const NoAnswer&) {
      return false;
    }
  };
  if (context.wait_until({"a controller", timeout, false, kControllerRetryRest}, attempt))
    return await_replay(context);
  const std::string error = to_string(Error::kRequestTimedOut);
  throw Refused(
      fmt::format("Gave up after {} ({}). {}.{} Look at `ctl status`.", format_duration(timeout),
                  error, obstacle, sent ? " The request may still take effect." : ""),
      {error});
}

}  // namespace

Parameter topic_parameter(Count count) { return {"TOPIC", text_type("TOPIC"), "The topic", count}; }

Parameter timeout_parameter(std::string help, std::string fallback) {
  return {"--timeout", duration_type(), std::move(help), Count::kOptional, std::move(fallback)};
}

Duration timeout_of(Context& context, const Arguments& arguments) {
  return context.duration(arguments.text("--timeout"));
}

bool may_answer(const Snapshot& cluster, const BrokerStatus& broker) {
  // In KRaft mode a broker opens its port only when it has been unfenced.
  const bool is_port_closed =
      broker.quorum() != nullptr && broker.view->state < BrokerState::kRunning;
  return broker.state == ProcessState::kRunning && !is_port_closed &&
         cluster.faults.find_cut(shm::kClients, raw(broker.id)) == nullptr;
}

std::vector<const BrokerStatus*> brokers_in_touch(const Snapshot& cluster) {
  std::vector<const BrokerStatus*> brokers;
  for (const BrokerStatus& broker : cluster.brokers) {
    const bool cut_off = !cluster.is_kraft() && cluster.faults.find_cut(raw(cluster.controller),
                                                                        raw(broker.id)) != nullptr;
    if (broker.registered && cluster.beats(broker) && may_answer(cluster, broker) && !cut_off) {
      brokers.push_back(&broker);
    }
  }
  return brokers;
}

void ask_any_broker(Context& context, const Snapshot& cluster, Duration timeout,
                    const std::function<void(const BrokerStatus&, const CallOptions&)>& ask) {
  std::vector<const BrokerStatus*> brokers;
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.state != ProcessState::kStopped) brokers.push_back(&broker);
  }
  if (brokers.empty()) {
    throw NoAnswer("No broker is running, so there is none to ask. `ctl status` needs none",
                   Error::kBrokerNotAvailable);
  }
  std::ranges::stable_sort(brokers, std::greater{}, [&](const BrokerStatus* broker) {
    return std::tuple(may_answer(cluster, *broker), broker->registered && cluster.beats(*broker),
                      broker->id == cluster.controller);
  });
  const CallOptions patience{.timeout = timeout / std::min<std::int64_t>(std::ssize(brokers), 3)};
  const Duration deadline = context.client_time() + timeout;
  for (const BrokerStatus* broker : brokers) {
    try {
      return ask(*broker, patience);
    } catch (const NoAnswer&) {
      if (broker == brokers.back() || context.client_time() >= deadline) throw;
    }
  }
}

void ask_to_change_settings(
    Context& context, const Snapshot& cluster, Duration timeout,
    const std::function<void(const BrokerStatus&, const CallOptions&)>& ask) {
  if (!cluster.is_kraft()) return ask_any_broker(context, cluster, timeout, ask);
  forward_to_controller(context, timeout, [&](const auto& broker, const CallOptions& patience) {
    ask(broker, patience);
    return Error::kNone;
  });
}

void refuse_without_quorum(const Snapshot& cluster) {
  if (const auto obstacle = quorum_obstacle(cluster)) throw_no_quorum(*obstacle, false);
}

void ask_controller(Context& context, Duration timeout, const AskController& ask) {
  if (context.settings().is_kraft()) return forward_to_controller(context, timeout, ask);
  const Duration deadline = context.client_time() + timeout;
  std::string obstacle;
  bool sent = false;
  std::vector<std::string> errors{to_string(Error::kRequestTimedOut)};
  const auto attempt = [&] {
    const Snapshot cluster = context.snapshot();
    const BrokerStatus* const controller = cluster.find(cluster.controller);
    if (controller == nullptr) {
      obstacle = "The cluster has no controller";
      return false;
    }
    if (context.client_time() >= deadline && !obstacle.empty()) return false;
    const auto replaced = [&] { return context.snapshot().controller != controller->id; };
    sent |= controller->state != ProcessState::kStopped;
    Error error = Error::kNone;
    try {
      error = ask(*controller,
                  {.timeout = deadline - context.client_time(), .should_give_up = replaced});
      if (error != Error::kNotController) return true;
    } catch (const NoAnswer& silence) {
      error = silence.error;
    }
    obstacle = fmt::format("The controller, broker {}, {}", controller->id,
                           error == Error::kNotController     ? "says that it is not"
                           : error == Error::kRequestTimedOut ? "did not answer"
                                                              : "could not be reached");
    if (std::ranges::count(errors, to_string(error)) == 0) errors.push_back(to_string(error));
    return false;
  };
  if (context.wait_until({"a controller", timeout, false, kControllerRetryRest}, attempt)) return;
  throw Refused(
      fmt::format(
          "Gave up after {} ({}). {}, and only the controller can do this.{} Look at `ctl status`.",
          format_duration(timeout), join(errors, ", "), obstacle,
          sent ? " The request may still take effect." : ""),
      errors);
}

wire::MetadataResponse fetch_metadata(Context& context, const BrokerStatus& broker,
                                      const std::optional<std::string>& topic,
                                      const CallOptions& patience) {
  wire::MetadataRequest request{.allow_auto_topic_creation = false};
  if (topic) request.topics.emplace().push_back({.name = topic});
  wire::MetadataResponse metadata = call(context, broker, request, patience);
  std::ranges::sort(metadata.brokers, {}, &wire::MetadataResponse::Broker::id);
  std::ranges::sort(metadata.topics, {}, &wire::MetadataResponse::Topic::name);
  for (wire::MetadataResponse::Topic& entry : metadata.topics) {
    std::ranges::sort(entry.partitions, {}, &wire::MetadataResponse::Partition::index);
  }
  return metadata;
}

void await_brokers_knowing(
    Context& context, const std::function<bool(const BrokerStatus&, const CallOptions&)>& knows) {
  const Snapshot cluster = context.snapshot();
  std::vector<const BrokerStatus*> ignorant = brokers_in_touch(cluster);
  (void)context.wait_until({"every broker to hear of it", kNewsWaitMax}, [&] {
    std::erase_if(ignorant, [&](const BrokerStatus* broker) {
      try {
        return knows(*broker, {.timeout = kNewsWaitMax});
      } catch (const NoAnswer&) {
        return true;
      }
    });
    return ignorant.empty();
  });
}

}  // namespace brokerlab::lab
