// Starts brokers and watches them come up, for `up`, `start` and `restart`.
#pragma once
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/cluster/nodes.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// The parameter --set. It accepts only settings that a broker accepts, and none that the lab itself
// must choose.
[[nodiscard]] Parameter set_parameter(std::string help);
[[nodiscard]] Type rack_type();
// Throws BadUsage for a setting that only the other mode accepts, and notes those with no effect.
void check_node_settings(Context& context, const Properties& settings, ClusterMode mode);

class Launcher {
 public:
  using Ready = std::function<bool(const Snapshot&, const BrokerStatus&)>;

  explicit Launcher(Context& context)
      : context_(context), starter_(context.nodes().starter(context)) {}

  void configure_all(const std::vector<BrokerPlan>& plans) { starter_->configure_all(plans); }
  void launch(const BrokerPlan& plan, EventId cause);
  // Waits until each launched broker is ready. Throws Refused, with the broker's own reason if it
  // exits.
  void wait_until(const std::string& what, const Ready& ready);

 private:
  [[noreturn]] void refuse_dead(BrokerId id);

  Context& context_;
  std::unique_ptr<BrokerStarter> starter_;
  BrokerList launched_;
};

}  // namespace brokerlab::lab
