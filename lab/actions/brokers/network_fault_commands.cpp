// isolate, cut, split, slow, delay, outage and heal. They only edit the fault table: each broker's
// I/O layer does the rest.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/actions/brokers/targets.h"
#include "lab/actions/commands.h"
#include "lab/cluster/fault_history.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/metadata.h"
#include "lab/cluster/nodes.h"
#include "lab/cluster/registry_snapshot.h"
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

// `brokers` means the same as `peers`, and `controllers` the same as `registry`.
Type parties_type() {
  const auto check = [](const std::string& text) {
    for (const std::string_view party : split(text, ',')) {
      choice_type({"peers", "clients", "registry", "controllers", "brokers"})
          .check(std::string(trim(party)));
    }
  };
  return {"peers,clients,registry", check, true};
}

std::vector<DirectedLink> links_to_isolate(const Snapshot& cluster, BrokerId id,
                                           const Arguments& arguments) {
  const shm::Party node = raw(id);
  std::vector<DirectedLink> links;
  if (arguments.has("--inbound")) {
    links = {{shm::kPeers, node}, {shm::kClients, node}, {node, node}};
  }
  if (arguments.has("--outbound") && cluster.broker(id).is_broker) {
    links.push_back({node, shm::kPeers});
  } else if (arguments.has("--outbound")) {
    // A controller opens connections only to the other controllers.
    if (cluster.controllers.size() == 1) {
      throw Refused(fmt::format(
          "Controller {} is the only one, so it opens no connections. Try --inbound.", id));
    }
    add_links(links, {id}, without(cluster.voters(), id));
  }
  if (!links.empty() && !arguments.has("--from")) return links;
  for (const std::string_view party : split(arguments.text("--from"), ',')) {
    if (trim(party) == "peers" || trim(party) == "brokers") {
      links.insert(links.end(), {{node, shm::kPeers}, {shm::kPeers, node}});
    } else if (trim(party) == "clients") {
      links.push_back({shm::kClients, node});
    } else {
      links.push_back({node, shm::kRegistry});
    }
  }
  return links;
}

Output run_isolate(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const BrokerList targets = select_brokers(cluster, arguments.all("BROKER"));
  // Brokers and controllers may get faults that have different descriptions.
  std::vector<std::pair<std::string, BrokerList>> outcomes;
  for (const BrokerId id : targets) {
    const std::vector<DirectedLink> links = links_to_isolate(cluster, id, arguments);
    shm::FaultTable alone;
    for (const auto [opener, acceptor] : links) {
      put_fault(alone, {.subject = opener, .target = acceptor});
    }
    const std::string what = join(describe_faults(alone, id, voters_of(cluster)), "; ");
    cut_links(context, cluster, links,
              {.what = event::Isolate{cut_links_of(links)},
               .broker = id,
               .text = fmt::format("{} got a fault: {}.", capitalized(cluster.name(id)), what)});
    if (outcomes.empty() || outcomes.back().first != what) outcomes.push_back({what, {}});
    outcomes.back().second.push_back(id);
  }
  std::vector<std::string> lines;
  lines.reserve(outcomes.size());
  for (const auto& [what, nodes] : outcomes)
    lines.push_back(fmt::format("{}: {}.", capitalized(cluster.name(nodes)), what));
  return {join(lines, "\n"), Json::object({{"brokers", targets}})};
}

// Throws Refused if two sides share a node.
std::vector<BrokerList> select_sides(const Snapshot& cluster,
                                     const std::vector<std::string>& selectors) {
  std::vector<BrokerList> sides;
  BrokerList taken;
  for (const std::string& selector : selectors) {
    for (const BrokerId id : sides.emplace_back(select_brokers(cluster, {selector}))) {
      if (contains(taken, id))
        throw Refused(capitalized(cluster.name(id)) + " cannot be on both sides.");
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
                  cluster.name(sides[0]), one_way ? "to" : "and", cluster.name(sides[1]));
  cut_links(context, cluster, links,
            {.what = event::Cut{sides[0], sides[1], cut_links_of(links)}, .text = text});
  const auto is_broker = [&](BrokerId id) { return cluster.broker(id).is_broker; };
  if (one_way && std::ranges::none_of(sides[0], is_broker) &&
      std::ranges::none_of(sides[1], [&](BrokerId id) { return cluster.broker(id).is_voter; })) {
    context.console.note("That changes nothing, because a controller never connects to a broker.");
  }
  return {text, Json::object({{"from", sides[0]}, {"to", sides[1]}, {"one_way", one_way}})};
}

bool has_controller(const Snapshot& cluster, const BrokerList& side) {
  return std::ranges::any_of(side, [&](BrokerId id) { return cluster.broker(id).is_voter; });
}

// In KRaft mode, this is the side of the controllers that no side names. It is null if every side
// has a controller of its own.
const BrokerList* side_with_registry(const Snapshot& cluster, const std::vector<BrokerList>& sides,
                                     const Arguments& arguments) {
  if (!arguments.has("--registry-with")) {
    const BrokerList* largest = nullptr;
    for (const BrokerList& side : sides) {
      if (has_controller(cluster, side)) continue;
      if (largest == nullptr || side.size() > largest->size()) largest = &side;
    }
    return largest;
  }
  const BrokerList named = select_brokers(cluster, arguments.all("--registry-with"));
  for (const BrokerList& side : sides) {
    if (std::ranges::all_of(named, [&](BrokerId id) { return contains(side, id); })) return &side;
  }
  throw Refused("--registry-with must name brokers that are together on one side.");
}

BrokerList unnamed_controllers(const Snapshot& cluster, const std::vector<BrokerList>& sides) {
  BrokerList unnamed = cluster.voters();
  for (const BrokerList& side : sides)
    std::erase_if(unnamed, [&](BrokerId id) { return contains(side, id); });
  return unnamed;
}

// `keeps_registry` is null in KRaft mode. There a side without any controller is cut from them all.
std::vector<DirectedLink> links_to_split(const Snapshot& cluster,
                                         const std::vector<BrokerList>& sides,
                                         const BrokerList* keeps_registry) {
  const auto is_pure_controller = [&](BrokerId id) { return !cluster.broker(id).is_broker; };
  const bool places_all = unnamed_controllers(cluster, sides).empty();
  const auto loses_registry = [&](const BrokerList& side) {
    return &side != keeps_registry && places_all && !has_controller(cluster, side);
  };
  std::vector<DirectedLink> links;
  for (const BrokerList& side : sides) {
    for (const BrokerList& other : sides) {
      if (&other == &side) continue;
      // A cut from all the controllers makes the cuts from single ones needless.
      BrokerList openers = side;
      BrokerList acceptors = other;
      if (loses_registry(other)) std::erase_if(openers, is_pure_controller);
      if (loses_registry(side)) std::erase_if(acceptors, is_pure_controller);
      add_links(links, openers, acceptors);
    }
    if (!loses_registry(side)) continue;
    for (const BrokerId id : side) links.push_back({raw(id), shm::kRegistry});
  }
  return links;
}

// A sentence on where the registry is, or the controllers that no side names. It may be empty.
std::string describe_registry_place(const Snapshot& cluster, const BrokerList& unnamed,
                                    const BrokerList& side) {
  if (!cluster.is_kraft()) return fmt::format(" The registry is with {}.", to_string(side));
  if (unnamed.empty()) return "";
  const std::string names = capitalized(cluster.name(unnamed));
  const bool is_one = unnamed.size() == 1;
  if (side.empty())
    return fmt::format(" {} still {} every side.", names, is_one ? "reaches" : "reach");
  return fmt::format(" {} {} with {}.", names, is_one ? "is" : "are", to_string(side));
}

Output run_split(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto sides = select_sides(cluster, arguments.all("SIDE"));
  const BrokerList* const chosen = side_with_registry(cluster, sides, arguments);
  const BrokerList unnamed = unnamed_controllers(cluster, sides);
  const bool has_place = chosen != nullptr && (!cluster.is_kraft() || !unnamed.empty());
  const BrokerList with_registry = has_place ? *chosen : BrokerList();
  if (!has_place && arguments.has("--registry-with"))
    context.console.note(
        "--registry-with changes nothing, because the sides name every controller.");

  std::vector<BrokerList> whole_sides = sides;
  std::vector<std::string> names;
  for (BrokerList& side : whole_sides) {
    names.push_back(to_string(side));
    if (side == with_registry) side.insert(side.end(), unnamed.begin(), unnamed.end());
  }
  const std::vector<DirectedLink> links = cluster.is_kraft()
                                              ? links_to_split(cluster, whole_sides, nullptr)
                                              : links_to_split(cluster, sides, chosen);
  const std::string text = fmt::format("The network is split into {}.{}", join(names, " | "),
                                       describe_registry_place(cluster, unnamed, with_registry));
  cut_links(context, cluster, links,
            {.what = event::Split{whole_sides, cut_links_of(links)}, .text = text});
  return {text, Json::object({{"sides", whole_sides}, {"registry_with", with_registry}})};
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

bool has_delay_above_zero(const Arguments& arguments) {
  const TimeUnits any_units{Milliseconds(1), Milliseconds(1)};
  return arguments.has("DELAY") && parse_duration(arguments.text("DELAY"), any_units).count() > 0;
}

void check_slow(const Arguments& arguments) {
  if (arguments.has("--rate") || has_delay_above_zero(arguments)) return;
  throw BadUsage("Give a delay above zero, a --rate or both, as in: ctl slow 2 300ms");
}

Output run_delay(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const auto sides = select_sides(cluster, {arguments.text("A"), arguments.text("B")});
  const bool one_way = arguments.has("--one-way");
  const Duration length = context.duration(arguments.text("DELAY"));
  std::vector<DirectedLink> links;
  add_links(links, sides[0], sides[1]);
  if (!one_way) add_links(links, sides[1], sides[0]);
  const auto [senders, receivers] = cut_links_of(links);
  const event::Slow delay{{.fault = "delay", .delay_ns = length.count()},
                          event::DelayedLinks{senders, receivers}};
  const std::string text =
      fmt::format("Messages {} {} {} {} take {} longer{}.", one_way ? "from" : "between",
                  cluster.name(sides[0]), one_way ? "to" : "and", cluster.name(sides[1]),
                  format_duration(length), one_way ? "" : " each way");
  const EventId cause = context.record({.what = delay, .text = text});
  change_faults(context, [&](shm::FaultTable& table) { put_delays(table, delay, cause); });
  return {wrap(text), Json::object({{"from", sides[0]}, {"to", sides[1]}, {"one_way", one_way}})};
}

void check_delay(const Arguments& arguments) {
  if (has_delay_above_zero(arguments)) return;
  throw BadUsage("Give a delay above zero, as in: ctl delay 1 2 40ms. To lift a delay: ctl heal");
}

Output run_outage(Context& context, const Arguments&) {
  context.metadata().expire_sessions();
  const Snapshot cluster = context.snapshot();
  std::string text = "The registry is out of everyone's reach, and no session can end.";
  if (cluster.is_kraft()) {
    text = voters_of(cluster).are_brokers && cluster.controllers.size() > 1
               ? "No node can reach a controller, so the quorum is lost too."
               : "No broker can reach a controller. The quorum goes on, and will fence them all.";
  }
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
  BrokerList targets;
  for (const BrokerStatus* node : cluster.nodes()) targets.push_back(node->id);
  if (!everything) targets = select_brokers(cluster, arguments.all("BROKER"));
  const std::string text = everything ? "Every fault is lifted."
                                      : "The faults of " + cluster.name(targets) + " are lifted.";
  context.record({.what = event::Heal{targets, everything}, .text = text});
  for (const BrokerId id : targets) context.nodes().lift_other_faults(id);
  change_faults(context, [&](shm::FaultTable& table) {
    if (everything) table = {};
    lift_faults(table, targets);
  });
  for (const BrokerId id : targets) {
    const BrokerStatus& broker = cluster.broker(id);
    if (broker.state == ProcessState::kPaused) {
      context.console.note(
          fmt::format("{} is still paused: ctl resume {}", capitalized(cluster.name(id)), id));
    } else if (broker.state == ProcessState::kRunning) {
      context.nodes().blame(broker, EventId::kNone);
    }
  }
  for (const ZnodeClientStatus& client : cluster.znode_clients) {
    const ClientSessionStatus* const own = session_of(cluster, client);
    if (everything && own != nullptr && client.state == ProcessState::kRunning)
      context.metadata().znode_clients().blame(own->session.id, EventId::kNone);
  }
  if (!everything && cluster.faults.outage) {
    context.console.note(fmt::format("{}. `ctl heal` with no broker ends that.",
                                     cluster.is_kraft() ? "The controllers are still out of reach"
                                                        : "The registry is still out"));
  }
  return {text, Json::object({{"brokers", targets}})};
}

}  // namespace

std::vector<Command> network_fault_commands() {
  return {
      {.words = "isolate",
       .summary = "Cut nodes off from peers, clients, registry or controllers",
       .example = "isolate 2 --inbound",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {brokers_parameter(),
                      {"--from",
                       parties_type(),
                       "From which; `controllers` means `registry`",
                       {},
                       "peers,clients,registry"},
                      {"--inbound", flag_type(), "Only drop connections to its port"},
                      {"--outbound", flag_type(), "Only drop those that it opens to peers"}},
       .run = run_isolate},
      {.words = "cut",
       .summary = "Cut the links between two nodes, or two racks",
       .example = "cut 1 2 --one-way",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {{"A", broker_type(), "A broker, a controller or rack:NAME", Count::kOne},
                      {"B", broker_type(), "Another", Count::kOne},
                      {"--one-way", flag_type(), "Only drop connections that A opens to B"}},
       .run = run_cut},
      {.words = "split",
       .summary = "Split the network into sides; clients reach them all",
       .example = "split 1 2,3",
       .traits = kActsOnCluster,
       .on_kafka = {write_faults},
       .parameters = {{"SIDE", broker_type(), "Brokers and controllers, with commas between",
                       Count::kAtLeastOne},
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
      {.words = "delay",
       .summary = "Delay the messages between two nodes, or two racks",
       .example = "delay rack:a rack:b 40ms",
       .traits = kActsOnCluster,
       .needs = {Feature::kDelays},
       .on_kafka = {write_faults},
       .parameters = {{"A", broker_type(), "A broker, a controller or rack:NAME", Count::kOne},
                      {"B", broker_type(), "Another", Count::kOne},
                      {"DELAY", duration_type(), "Added in each direction", Count::kOne},
                      {"--one-way", flag_type(), "Only delay what A sends to B"}},
       .check = check_delay,
       .run = run_delay},
      {.words = "outage",
       .summary = "Put the registry, or the controllers, out of reach",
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
