// Starts brokers: writes each one's server.properties, runs brokerd, and watches it come up.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lab/backends/process/keeper.h"
#include "lab/cluster/context.h"
#include "lab/cluster/files.h"
#include "lab/cluster/snapshot.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

struct BrokerPlan {
  BrokerId id = kNoBroker;
  std::optional<std::int32_t> port;  // This one or none.
  Properties changes;                // To the settings that it has, or that a new broker gets.
};

// The parameter --set. It takes only what a broker would, and nothing that the lab must decide.
[[nodiscard]] Parameter set_parameter(std::string help);
[[nodiscard]] Type rack_type();
void note_inert_settings(Context& context, const Properties& settings);

class Launcher {
 public:
  using Ready = std::function<bool(const Snapshot&, const BrokerStatus&)>;

  explicit Launcher(Context& context) : context_(context) {}

  // Only writes its folder, with a port that is free. Throws Refused.
  void configure(const BrokerPlan& plan);
  // Configures it and starts its process.
  void launch(const BrokerPlan& plan, EventId cause);
  // Until each launched broker is ready. Throws Refused, with the broker's own reason if it exits.
  void wait_until(const std::string& what, const Ready& ready);

 private:
  struct Launched {
    BrokerPlan plan;
    EventId event = EventId::kNone;
    ProcessIdentity process;
    std::uint64_t post_before = 0;  // Its slot's last post may be from a process with the same pid.
    int tries = 0;
  };

  [[nodiscard]] bool may_move(const BrokerPlan& plan);
  [[nodiscard]] PortClaims& claims();
  [[nodiscard]] std::int32_t choose_port(const BrokerPlan& plan, std::int32_t last_port);
  void spawn(Launched& broker);
  void retry_or_refuse(Launched& broker);
  [[noreturn]] void refuse_dead(BrokerId id);
  [[nodiscard]] bool is_ready(Launched& broker, const Snapshot& cluster, const Ready& ready);

  Context& context_;
  std::vector<Launched> launched_;
  std::optional<PortClaims> claims_;  // Simulated brokers need none.
};

// A sentence on why a stopped broker gave up, if the last line of its log says that it did.
[[nodiscard]] std::optional<std::string> fatal_message(Context& context, BrokerId broker);

}  // namespace brokerlab::lab
