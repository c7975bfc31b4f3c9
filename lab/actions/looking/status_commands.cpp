// `status` and its JSON. status_page.h has its text.
#include "lab/actions/commands.h"
#include "lab/actions/looking/status_page.h"
#include "lab/actions/looking/status_remarks.h"
#include "lab/actions/topics/under_way.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/faults.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/quorum.h"
#include "lab/cluster/timeline.h"

namespace brokerlab::lab {
namespace {

Json broker_json(const Snapshot& cluster, const BrokerStatus& broker) {
  return Json::object(
      {{"id", broker.id},
       {"pid", broker.process ? Json(broker.process->pid) : Json()},
       {"address", broker.endpoint.port == 0 ? Json() : Json(to_string(broker.endpoint))},
       {"log_dir", broker.log_dir},
       {"rack", broker.rack},
       {"process", name_of(broker.state)},
       {"registered", broker.registered},
       {"fenced", broker.fenced},
       {"session_left_ms", broker.session ? Json(broker.session->left / Milliseconds(1)) : Json()},
       {"believes_controller", broker.view && broker.view->is_controller},
       {"faults", describe_faults(cluster.faults, broker.id, voters_of(cluster))}});
}

Json controller_json(const Snapshot& cluster, const BrokerStatus& voter) {
  const QuorumView* const view = voter.quorum();
  const Endpoint& address = voter.controller_endpoint;
  return Json::object({{"id", voter.id},
                       {"pid", voter.process ? Json(voter.process->pid) : Json()},
                       {"address", address.port == 0 ? Json() : Json(to_string(address))},
                       {"log_dir", voter.log_dir},
                       {"process", name_of(voter.state)},
                       {"active", voter.id == cluster.controller},
                       {"role", view ? Json(quorum_role_name(voter, *view)) : Json()},
                       {"epoch", view ? Json(view->epoch) : Json()},
                       {"faults", describe_faults(cluster.faults, voter.id, voters_of(cluster))}});
}

Json partition_json(const Snapshot& cluster, const PartitionStatus& partition) {
  std::vector<Json> views;
  for (const BrokerStatus& broker : cluster.brokers) {
    const ReplicaView* const replica = broker.replica(partition.partition);
    if (replica == nullptr) continue;
    views.push_back(Json::object({{"broker", broker.id},
                                  {"role", name_of(replica->role)},
                                  {"leader_epoch", replica->leader_epoch},
                                  {"log_end", replica->log_end},
                                  {"high_watermark", replica->high_watermark}}));
  }
  const LeaderAndIsr state = partition.state.value_or(LeaderAndIsr{.leader_epoch = kNoLeaderEpoch});
  const BrokerStatus* const leader = cluster.find(state.leader);
  Json::Fields fields = {{"topic", partition.partition.topic},
                         {"partition", partition.partition.index},
                         {"leader", id_or_null(state.leader)},
                         {"leader_down", state.leader != kNoBroker && !(leader && leader->process)},
                         {"leader_epoch", state.leader_epoch},
                         {"replicas", partition.assignment.replicas},
                         {"adding", partition.assignment.adding},
                         {"removing", partition.assignment.removing},
                         {"isr", state.isr},
                         {"views", views}};
  if (cluster.is_kraft()) {
    fields.emplace_back("elr", state.elr);
    fields.emplace_back("last_known_elr", state.last_known_elr);
  }
  return Json::object(fields);
}

Json status_json(Context& context, const Snapshot& cluster, const StatusChoice& choice,
                 const std::vector<std::string>& warnings) {
  std::vector<Json> brokers;
  brokers.reserve(cluster.brokers.size());
  for (const BrokerStatus& broker : cluster.brokers) {
    brokers.push_back(broker_json(cluster, broker));
  }
  std::vector<Json> controllers;
  controllers.reserve(cluster.controllers.size());
  for (const BrokerStatus& voter : cluster.controllers) {
    controllers.push_back(controller_json(cluster, voter));
  }
  std::vector<Json> items;
  items.reserve(choice.partitions.size());
  for (const PartitionStatus* const each : choice.partitions) {
    items.push_back(partition_json(cluster, *each));
  }
  std::vector<Json> loads;
  for (const LoadReport& load : context.clients().running_loads())
    loads.push_back(show_load(load).json);
  Json::Fields settings;
  for (const auto& [setting, ids] : lab_settings_of(cluster)) settings.emplace_back(setting, ids);
  const Json controller =
      Json::object({{"id", cluster.controller}, {"epoch", cluster.controller_epoch}});
  return Json::object({{"controller", cluster.controller == kNoBroker ? Json() : controller},
                       {"brokers", brokers},
                       {"controllers", controllers},
                       {"partitions", items},
                       {"lab", context.folder},
                       {"mode", mode_name(cluster.mode)},
                       {"timing", context.settings().timing},
                       {"time_ms", cluster.now.time_since_epoch() / Milliseconds(1)},
                       {"frozen", cluster.frozen},
                       {"speed", cluster.speed},
                       {"outage", cluster.faults.outage},
                       {"lab_settings", Json::object(settings)},
                       {"loads", loads},
                       {"deleting", topics_being_deleted(cluster)},
                       {"warnings", warnings}});
}

Output run_status(Context& context, const Arguments& arguments) {
  const Snapshot cluster = context.snapshot();
  const TopicStatus* const only =
      arguments.has("TOPIC") ? &cluster.topic(arguments.text("TOPIC")) : nullptr;
  StatusChoice choice{.every_topic = only == nullptr, .all = arguments.has("--all")};
  for (const auto& [name, topic] : cluster.topics) {
    if (only != nullptr && only != &topic) continue;
    for (const PartitionStatus& partition : topic.partitions) {
      choice.partitions.push_back(&partition);
    }
  }
  const auto warnings = starvation_warnings(recent_events(context), cluster);
  return {status_page(context, cluster, choice, warnings),
          status_json(context, cluster, choice, warnings)};
}

}  // namespace

std::vector<Command> status_commands() {
  return {{.words = "status",
           .summary = "Show brokers, sessions, leaders, ISRs and faults",
           .example = "status",
           .use = Command::Use::kLooks,
           .traits = kOnlyPrints,
           .on_kafka = {write_topic_describe},
           .parameters = {{"TOPIC", text_type("TOPIC"), "Only this topic's partitions"},
                          {"--all", flag_type(), "Every partition, even if that fills the screen"}},
           .run = run_status}};
}

}  // namespace brokerlab::lab
