// isolate, cut, split, slow, outage and heal. They only edit the fault table: each broker's I/O
// layer does the rest.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/nodes.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

void cut_links(Context& context, const Snapshot& cluster, const std::vector<DirectedLink>& links,
               Event event) {
  const EventId cause = context.record(std::move(event));
  change_faults(context, [&](shm::FaultTable& table) {
    for (const auto [opener, acceptor] : links) {
      put_fault(table, {.subject = opener, .target = acceptor, .cause = cause});
    }
  });
  for (const auto [opener, acceptor] : links) {
    if (acceptor == shm::kRegistry) blame_silence(context, cluster, BrokerId{opener}, cause);
  }
}

// Adds a link from each of `openers` to each of `acceptors`.
void add_links(std::vector<DirectedLink>& links, const BrokerList& openers,
               const BrokerList& acceptors) {
  for (const BrokerId opener : openers) {
    for (const BrokerId acceptor : acceptors) links.push_back({raw(opener), raw(acceptor)});
  }
}

Type parties_type() {
  const auto check = [](const std::string& text) {
    for (const std::string_view party : split(text, ',')) {
      choice_type({"peers", "clients", "registry"}).check(std::string(trim(party)));
    }
  };
  return {"peers,clients,registry", check, true};
}

std::vector<DirectedLink> links_to_isolate(shm::Party broker, const Arguments& arguments) {
  std::vector<DirectedLink> links;
  if (arguments.has("--inbound")) {
    links = {{shm::kPeers, broker}, {shm::kClients, broker}, {broker, broker}};
  }
  if (arguments.has("--outbound")) links.push_back({broker, shm::kPeers});
  if (!links.empty() && !arguments.has("--from")) return links;
  for (const std::string_view party : split(arguments.text("--from"), ',')) {
    if (trim(party) == "peers") {
      links.insert(links.end(), {{broker, shm::kPeers}, {shm::kPeers, broker}});
    } else if (trim(party) == "clients") {
      links.push_back({shm::kClients, broker});
    } else {
      links.push_back({broker, shm::kRegistry});
    }
  }
  return links;
}

Output run_isolate(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  std::string what;
  for (const BrokerId id : targets) {
    const std::vector<DirectedLink> links = links_to_isolate(raw(id), arguments);
    shm::FaultTable alone;
    for (const auto [opener, acceptor] : links) {
      put_fault(alone, {.subject = opener, .target = acceptor});
    }
    what = join(describe_faults(alone, id), "; ");
    cut_links(context, cluster, links,
              {.what = event::Isolate{cut_links_of(links)},
               .broker = id,
               .text = fmt::format("Broker {} got a fault: {}.", id, what)});
  }
  return {fmt::format("{}: {}.", capitalized(name_brokers(targets)), what),
          Json::object({{"brokers", targets}})};
}

// Throws Refused if two sides share a broker.
std::vector<BrokerList> select_sides(const Snapshot& cluster,
                                     const std::vector<std::string>& selectors) {
  std::vector<BrokerList> sides;
  BrokerList taken;
  for (const std::string& selector : selectors) {
    for (const BrokerId id : sides.emplace_back(select_brokers(cluster, {selector}))) {
      if (contains(taken, id)) throw Refused(fmt::format("Broker {} cannot be on both sides.", id));
      taken.push_back(id);
    }
  }
  return sides;
}

Output run_cut(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto sides = select_sides(cluster, {arguments.text("A"), arguments.text("B")});
  const bool one_way = arguments.has("--one-way");
  std::vector<DirectedLink> links;
  add_links(links, sides[0], sides[1]);
  if (!one_way) add_links(links, sides[1], sides[0]);
  const std::string text =
      fmt::format("Connections {} {} {} {} are dropped.", one_way ? "from" : "between",
                  name_brokers(sides[0]), one_way ? "to" : "and", name_brokers(sides[1]));
  cut_links(context, cluster, links,
            {.what = event::Cut{sides[0], sides[1], cut_links_of(links)}, .text = text});
  return {text, Json::object({{"from", sides[0]}, {"to", sides[1]}, {"one_way", one_way}})};
}

const BrokerList& side_with_registry(const Snapshot& cluster, const std::vector<BrokerList>& sides,
                                     const Arguments& arguments) {
  if (!arguments.has("--registry-with")) {
    return *std::ranges::max_element(sides, {}, [](const BrokerList& side) { return side.size(); });
  }
  const BrokerList named = select_brokers(cluster, arguments.all("--registry-with"));
  for (const BrokerList& side : sides) {
    if (std::ranges::all_of(named, [&](BrokerId id) { return contains(side, id); })) return side;
  }
  throw Refused("--registry-with must name brokers that are together on one side.");
}

Output run_split(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto sides = select_sides(cluster, arguments.all("SIDE"));
  const BrokerList& with_registry = side_with_registry(cluster, sides, arguments);
  std::vector<DirectedLink> links;
  std::vector<std::string> names;

  for (const BrokerList& side : sides) {
    names.push_back(to_string(side));

    for (const BrokerList& other : sides) {
      if (&other != &side) add_links(links, side, other);
    }
    if (&side == &with_registry) continue;
    for (const BrokerId id : side) links.push_back({raw(id), shm::kRegistry});
  }
  const std::string text = fmt::format("The network is split into {}. The registry is with {}.",
                                       join(names, " | "), to_string(with_registry));
  cut_links(context, cluster, links,
            {.what = event::Split{sides, cut_links_of(links)}, .text = text});
  return {text, Json::object({{"sides", sides}, {"registry_with", with_registry}})};
}

void check_split(const Arguments& arguments) {
  if (arguments.all("SIDE").size() > 1) return;
  throw BadUsage("A split needs two sides, as in: ctl split 1 2,3");
}

Output run_slow(Context& context, const Arguments& arguments) {
  shm::Fault fault{.kind = shm::Fault::Kind::kSlow};
  if (arguments.has("DELAY")) {
    fault.delay_ns = context.duration(arguments.text("DELAY")).count();
  }
  if (arguments.has("--rate")) fault.bytes_per_second = parse_rate(arguments.text("--rate"));
  return give_fault(context, arguments, fault);
}

void check_slow(const Arguments& arguments) {
  const TimeUnits any_units{Milliseconds(1), Milliseconds(1)};
  if (arguments.has("--rate") ||
      (arguments.has("DELAY") && parse_duration(arguments.text("DELAY"), any_units).count() > 0)) {
    return;
  }
  throw BadUsage("Give a delay above zero, a --rate or both, as in: ctl slow 2 300ms");
}

Output run_outage(Context& context, const Arguments&) {
  context.metadata().expire_sessions();
  const std::string text = "The registry is out of everyone's reach, and no session can end.";
  const EventId cause = context.record({.what = event::Outage{}, .text = text});
  change_faults(context, [&](shm::FaultTable& table) {
    if (!table.outage) table.outage_cause = cause;
    table.outage = true;
  });
  return {text, Json::object({{"outage", true}})};
}

Output run_heal(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const bool everything = !arguments.has("BROKER") || selects_all(arguments.all("BROKER"));
  const BrokerList targets =
      everything ? match_brokers(cluster, "all") : select_brokers(cluster, arguments.all("BROKER"));
  const std::string text = everything ? "Every fault is lifted."
                                      : "The faults of " + name_brokers(targets) + " are lifted.";
  context.record({.what = event::Heal{targets, everything}, .text = text});
  for (const BrokerId id : targets) context.nodes().lift_other_faults(id);
  change_faults(context, [&](shm::FaultTable& table) {
    if (everything) table = {};
    lift_faults(table, targets);
  });
  for (const BrokerId id : targets) {
    const BrokerStatus& broker = cluster.broker(id);
    if (broker.state == ProcessState::kPaused) {
      context.console.note(fmt::format("Broker {0} is still paused: ctl resume {0}", id));
    } else if (broker.state == ProcessState::kRunning) {
      context.nodes().blame(broker, EventId::kNone);
    }
  }
  if (!everything && cluster.faults.outage) {
    context.console.note("The registry is still out. `ctl heal` with no broker ends that.");
  }
  return {text, Json::object({{"brokers", targets}})};
}

}  // namespace

std::vector<Command> network_fault_commands() {
  return {
      {.words = "isolate",
       .summary = "Cut brokers off from peers, clients or the registry",
       .example = "isolate 2 --inbound",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {brokers_parameter(),
                      {"--from", parties_type(), "From which", {}, "peers,clients,registry"},
                      {"--inbound", flag_type(), "Only drop connections to its port"},
                      {"--outbound", flag_type(), "Only drop those that it opens to peers"}},
       .run = run_isolate},
      {.words = "cut",
       .summary = "Cut the link between two brokers",
       .example = "cut 1 2 --one-way",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {{"A", broker_type(), "A broker", Count::kOne},
                      {"B", broker_type(), "Another", Count::kOne},
                      {"--one-way", flag_type(), "Only drop connections that A opens to B"}},
       .run = run_cut},
      {.words = "split",
       .summary = "Split the network into sides; clients reach them all",
       .example = "split 1 2,3",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {{"SIDE", broker_type(), "Brokers with commas between", Count::kAtLeastOne},
                      {"--registry-with", broker_type(),
                       "Its side (default: the first of the largest)"}},
       .check = check_split,
       .run = run_split},
      {.words = "slow",
       .summary = "Delay or throttle all that a broker sends",
       .example = "slow 3 300ms --rate 1MB/s",
       .traits = kActsOnCluster,
       .needs = {Feature::kDelays},
       .on_kafka = {write_faults},
       .parameters = {brokers_parameter(Count::kOne),
                      {"DELAY", duration_type(), "Added to everything"},
                      {"--rate", rate_type(), "The most that it can send"}},
       .check = check_slow,
       .run = run_slow},
      {.words = "outage",
       .summary = "Make the registry unreachable for every broker",
       .example = "outage",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .run = run_outage},
      {.words = "heal",
       .summary = "Lift every fault, or those of some brokers",
       .example = "heal",
       .traits = {.in_answers = true, .on_page = true, .reveals_mystery = true},
       .on_kafka = {write_faults},
       .parameters = {brokers_parameter(Count::kAny)},
       .run = run_heal},
  };
}

}  // namespace brokerlab::lab
