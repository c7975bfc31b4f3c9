// `topic alter` and `topic delete`. Both ask the controller, and a timeout undoes neither.
#include <fmt/core.h>

#include <algorithm>

#include "brokerd/admin/topic_creation.h"
#include "brokerd/events/ctl.h"
#include "brokerd/wire/create_partitions.h"
#include "brokerd/wire/delete_topics.h"
#include "lab/actions/commands.h"
#include "lab/actions/topics/topic_create.h"
#include "lab/actions/topics/under_way.h"
#include "lab/cluster/clients.h"
#include "lab/cluster/ledger.h"
#include "lab/cluster/load_report.h"
#include "lab/cluster/protocol/routing.h"

namespace brokerlab::lab {
namespace {

Output alter_topic(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.text("TOPIC");
  const auto before = std::ssize(context.snapshot().topic(name).partitions);
  const auto count = static_cast<std::int32_t>(arguments.integer("--partitions"));
  const Duration timeout = timeout_of(context, arguments);
  wire::CreatePartitionsRequest request{.topics = {{name, count}}};
  request.cause = context.record({.what = event::PartitionsRequested{name},
                                  .text = fmt::format("Asked the controller that {} have {}.", name,
                                                      counted(count, "partition"))});
  change_topic(context, request, "Cannot alter " + in_quotes(name), timeout);
  await_new_partitions(context, name, before, count, timeout);
  context.console.note("Records stay where they are, but a key may now go to another partition.");
  return {fmt::format("Topic {} has grown from {} to {} partitions.", name, before, count),
          Json::object({{"topic", name}, {"partitions_before", before}, {"partitions", count}})};
}

// Waits until the name is free, or until it is clear that it will not be free soon.
Snapshot await_deletion(Context& context, const std::string& name, const Uuid& id,
                        Duration timeout) {
  Snapshot cluster;
  bool marked = false;
  (void)context.wait_until({"the replicas to be deleted", timeout}, [&] {
    cluster = context.snapshot();
    const bool listed = cluster.topics.contains(name) && cluster.topic(name).id == id;
    marked = !listed;
    if (listed) return false;
    return !cluster.deleting.contains(name) || !holding_up_deletion(cluster, name).empty();
  });
  if (marked) return cluster;
  throw_refusal("The controller has not begun to delete " + in_quotes(name),
                Error::kRequestTimedOut, "It may yet. Look at `ctl status`.");
}

Output delete_topic(Context& context, const Arguments& arguments) {
  const std::string& name = arguments.text("TOPIC");
  Snapshot cluster = context.snapshot();
  if (cluster.deleting.contains(name)) throw Refused(describe_deletion(cluster, name));
  const TopicStatus topic = cluster.topic(name);
  if (context.clients().load_on(name)) {
    throw Refused(fmt::format("A load is writing to {0}. End it first: ctl load stop {0}", name));
  }
  const Duration timeout = timeout_of(context, arguments);
  wire::DeleteTopicsRequest request{.topics = {{.name = name}}};
  request.cause =
      context.record({.what = event::DeletionRequested{name},
                      .text = "Asked the controller to delete the topic " + name + "."});
  change_topic(context, request, "Cannot delete " + in_quotes(name), timeout);
  cluster = await_deletion(context, name, topic.id, timeout);
  if (!cluster.topics.contains(name)) {
    remove_tree(ledger_folder(context.folder, topic.id));
    await_brokers_knowing(context, [&](const BrokerStatus& broker, const CallOptions& patience) {
      const auto topics = fetch_metadata(context, broker, name, patience).topics;
      return topics.empty() || topics.front().id != topic.id;
    });
  }
  cluster = context.snapshot();
  const bool done = !cluster.deleting.contains(name);
  return {done ? "Deleted topic " + name + "." : describe_deletion(cluster, name),
          Json::object({{"topic", name},
                        {"deleted", done},
                        {"waiting_for", holding_up_deletion(cluster, name)}})};
}

}  // namespace

std::vector<Command> topic_change_commands() {
  const Parameter timeout = timeout_parameter("How long to wait");
  return {{.words = "topic alter",
           .summary = "Give a topic more partitions",
           .example = "topic alter orders --partitions 6",
           .traits = kActsOnCluster,
           .on_kafka = {write_topic_alter},
           .parameters = {topic_parameter(),
                          {"--partitions", integer_type(1, kPartitionsPerTopicMax),
                           "How many in all", Count::kOne},
                          timeout},
           .run = alter_topic},
          {.words = "topic delete",
           .summary = "Delete a topic and all its records",
           .example = "topic delete orders",
           .traits = kActsOnCluster,
           .on_kafka = {write_topic_delete},
           .parameters = {topic_parameter(), timeout},
           .run = delete_topic}};
}

}  // namespace brokerlab::lab
