#include "lab/cluster/protocol/routing.h"
#include "lab/command/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kControllerRetryRest{10};
constexpr Milliseconds kNewsWaitMax{500};

}  // namespace

Parameter topic_parameter(Count count) { return {"TOPIC", text_type("TOPIC"), "The topic", count}; }

Parameter timeout_parameter(std::string help, std::string fallback) {
  return {"--timeout", duration_type(), std::move(help), Count::kOptional, std::move(fallback)};
}

Duration timeout_of(Context& context, const Arguments& arguments) {
  return context.duration(arguments.text("--timeout"));
}

bool may_answer(const Snapshot& cluster, const BrokerStatus& broker) {
  return broker.state == ProcessState::kRunning &&
         cluster.faults.find_cut(shm::kClients, raw(broker.id)) == nullptr;
}

std::vector<const BrokerStatus*> brokers_in_touch(const Snapshot& cluster) {
  std::vector<const BrokerStatus*> brokers;
  for (const BrokerStatus& broker : cluster.brokers) {
    const bool cut_off =
        cluster.faults.find_cut(raw(cluster.controller), raw(broker.id)) != nullptr;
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

void ask_controller(Context& context, Duration timeout,
                    const std::function<Error(const BrokerStatus&, const CallOptions&)>& ask) {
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
