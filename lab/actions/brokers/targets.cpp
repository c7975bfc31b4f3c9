#include "lab/actions/brokers/targets.h"

#include <fmt/core.h>

#include "lab/cluster/fault_history.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/nodes.h"
#include "lab/command/table.h"

namespace brokerlab::lab {

Parameter brokers_parameter(Count count) {
  return {"BROKER", broker_type(), "An id, controller[s], leader:T-P, follower:T-P, rack:R or all",
          count};
}

BrokerList select_targets(Context& context, const Snapshot& cluster, const Arguments& arguments,
                          const std::function<bool(const BrokerStatus&)>& fits,
                          std::string_view otherwise) {
  BrokerList targets;
  std::vector<std::string> complaints;
  for (const BrokerId id : select_brokers(cluster, arguments.all("BROKER"))) {
    if (fits(cluster.broker(id))) {
      targets.push_back(id);
    } else {
      complaints.push_back(fmt::format("{} {}.", capitalized(cluster.name(id)), otherwise));
    }
  }
  if (selects_all(arguments.all("BROKER"))) return targets;
  if (targets.empty()) throw Refused(join(complaints, " ") + " See: ctl status");
  if (!complaints.empty()) context.console.note(join(complaints, " "));
  return targets;
}

EventId record_action(Context& context, EventDetails what, BrokerId broker,
                      std::string_view predicate) {
  return context.record(
      {.what = std::move(what),
       .broker = broker,
       .text = fmt::format("{} {}", capitalized(context.settings().name(broker)), predicate)});
}

Output report_action(const Snapshot& cluster, std::string_view verb, const BrokerList& brokers,
                     std::string_view more) {
  std::string text = fmt::format("{} {}.", verb, cluster.name(brokers));
  if (!more.empty() && !brokers.empty()) text += fmt::format(" {}", more);
  return {wrap(text), Json::object({{"brokers", brokers}})};
}

Output give_fault(Context& context, const Arguments& arguments, shm::Fault fault) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  const std::string what = describe_fault(fault);
  for (const BrokerId id : targets) {
    fault.subject = raw(id);
    fault.cause = record_action(context, event_of_fault(fault), id, "got a fault: " + what + ".");
    change_faults(context, [&](shm::FaultTable& table) { put_fault(table, fault); });
  }
  return {fmt::format("{}: {}.", capitalized(cluster.name(targets)), what),
          Json::object({{"brokers", targets}})};
}

void kill_brokers(Context& context, const Snapshot& cluster, const BrokerList& brokers,
                  const EventDetails& what, std::string_view predicate) {
  context.nodes().kill(cluster, brokers, [&](BrokerId id) {
    blame_silence(context, cluster, id, record_action(context, what, id, predicate));
  });
}

}  // namespace brokerlab::lab
