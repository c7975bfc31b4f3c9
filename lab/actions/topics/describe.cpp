// `topic describe`, `topic list` and `metadata`. All three show what one broker tells a client,
// which may be out of date; `status` shows what is on record.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/config/value_check.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/describe_topic_partitions.h"
#include "lab/actions/commands.h"
#include "lab/cluster/json_forms.h"
#include "lab/cluster/protocol/routing.h"
#include "lab/cluster/protocol/settings.h"
#include "lab/cluster/selectors.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

using TopicMetadata = wire::MetadataResponse::Topic;
using PartitionMetadata = wire::MetadataResponse::Partition;

std::string id_or_none(BrokerId id) { return id == kNoBroker ? "none" : std::to_string(raw(id)); }

Json::Fields metadata_fields(const PartitionMetadata& partition) {
  return {{"partition", partition.index},
          {"leader", id_or_null(partition.leader)},
          {"leader_epoch", partition.leader_epoch},
          {"replicas", partition.replicas},
          {"isr", partition.isr},
          {"offline_replicas", partition.offline_replicas},
          {"error", error_or_null(partition.error)}};
}

struct BrokerAnswer {
  BrokerId broker = kNoBroker;
  wire::MetadataResponse metadata;
  std::vector<std::vector<Setting>> settings;  // One list for each topic, if they were asked for.
  // With the settings, in KRaft mode. Only this answer has the eligible leader replicas.
  std::map<TopicPartition, wire::DescribeTopicPartitionsResponse::Partition> details;
};

// The leaders and ISRs are taken from the same answer as the ELRs, so that the three fit together.
void add_eligible_replicas(Context& context, const BrokerStatus& broker,
                           const std::optional<std::string>& only, const CallOptions& patience,
                           BrokerAnswer& answer) {
  wire::DescribeTopicPartitionsRequest request;
  if (only) request.topics.push_back({*only});
  do {
    const auto page = call(context, broker, request, patience);
    for (const auto& topic : page.topics) {
      for (const auto& partition : topic.partitions)
        answer.details[{topic.name.value_or(""), partition.index}] = partition;
    }
    request.has_cursor = page.has_next;
    request.cursor = page.next;
  } while (request.has_cursor == wire::Presence::kPresent);
  for (TopicMetadata& topic : answer.metadata.topics) {
    for (PartitionMetadata& partition : topic.partitions) {
      const auto found = answer.details.find({topic.name.value_or(""), partition.index});
      if (found == answer.details.end()) continue;
      partition.leader = found->second.leader;
      partition.leader_epoch = found->second.leader_epoch;
      partition.isr = found->second.isr;
    }
  }
}

BrokerAnswer ask_about_topics(Context& context, const Arguments& arguments, bool with_settings) {
  const Snapshot cluster = context.snapshot();
  std::optional<std::string> only;
  if (arguments.has("TOPIC")) only = arguments.text("TOPIC");
  if (only) (void)cluster.topic(*only);
  BrokerAnswer answer;
  const auto ask = [&](const BrokerStatus& broker, const CallOptions& patience) {
    answer = {broker.id, fetch_metadata(context, broker, only, patience)};
    if (!with_settings) return;
    std::vector<std::string> names;
    for (const TopicMetadata& topic : answer.metadata.topics) {
      names.push_back(topic.name.value_or(""));
      if (topic.error == Error::kNone) continue;
      throw_refusal(fmt::format("Broker {} cannot describe {}", broker.id, in_quotes(names.back())),
                    topic.error, "`ctl status` shows what is on record.");
    }
    answer.settings = fetch_settings(context, broker, wire::ResourceType::kTopic, names, patience);
    if (cluster.is_kraft()) add_eligible_replicas(context, broker, only, patience, answer);
  };
  const Duration timeout = timeout_of(context, arguments);
  if (arguments.has("--via")) {
    ask(select_broker(cluster, arguments.text("--via")), {timeout});
  } else {
    ask_any_broker(context, cluster, timeout, ask);
  }
  return answer;
}

bool has_filter(const Arguments& arguments) {
  return arguments.has("--under-replicated") || arguments.has("--offline") ||
         arguments.has("--under-min-isr");
}

bool passes_filter(const PartitionMetadata& partition, const std::vector<Setting>& settings,
                   const Arguments& arguments) {
  const Setting* const setting = find_setting(settings, "min.insync.replicas");
  const std::int64_t isr_min = setting ? integer_in(setting->value.value_or("")).value_or(1) : 1;
  const bool offline = partition.leader == kNoBroker;
  return !has_filter(arguments) || (arguments.has("--offline") && offline) ||
         (arguments.has("--under-replicated") &&
          partition.isr.size() < partition.replicas.size()) ||
         (arguments.has("--under-min-isr") && (offline || std::ssize(partition.isr) < isr_min));
}

// Unless an internal topic is asked for by name, the text lists only its leaderless partitions.
bool is_folded(const TopicMetadata& topic, const PartitionMetadata& partition,
               const Arguments& arguments) {
  return is_internal_topic(topic.name.value_or("")) && !arguments.has("TOPIC") &&
         !has_filter(arguments) && partition.leader != kNoBroker;
}

void note_folded(Context& context, const BrokerAnswer& answer, const Arguments& arguments) {
  for (const TopicMetadata& topic : answer.metadata.topics) {
    std::int64_t folded = 0, under_replicated = 0;
    for (const PartitionMetadata& partition : topic.partitions) {
      if (!is_folded(topic, partition, arguments)) continue;
      ++folded;
      under_replicated += partition.isr.size() < partition.replicas.size() ? 1 : 0;
    }
    if (folded == 0) continue;
    context.console.note(
        fmt::format("Not shown: {} of {}, {} under-replicated. Name it to see them.",
                    counted(folded, "partition"), *topic.name, under_replicated));
  }
}

// As kafka-topics prints it: with a filter, only the lines of the partitions that pass.
Output describe_topic(const BrokerAnswer& answer, std::size_t place, const Arguments& arguments) {
  const TopicMetadata& topic = answer.metadata.topics[place];
  const std::vector<Setting>& settings = answer.settings[place];
  const auto ids = [](const BrokerList& list) { return list.empty() ? "" : to_string(list); };
  const std::string name = printable(topic.name.value_or(""));
  std::vector<std::string> changed;
  Json::Fields configs;
  for (const Setting& setting : settings) {
    if (setting.source == wire::ConfigSource::kDefault) continue;
    changed.push_back(printable(setting.name + "=" + setting.value.value_or("")));
    configs.emplace_back(setting.name, setting.value);
  }
  const std::size_t factor = topic.partitions.empty() ? 0 : topic.partitions[0].replicas.size();
  std::vector<std::string> lines;
  if (!has_filter(arguments)) {
    lines.push_back(fmt::format(
        "Topic: {}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}", name,
        to_string(topic.id), topic.partitions.size(), factor, join(changed, ",")));
  }
  std::vector<Json> partitions;
  for (const PartitionMetadata& partition : topic.partitions) {
    if (!passes_filter(partition, settings, arguments)) continue;
    Json::Fields fields = metadata_fields(partition);
    std::string eligible;
    if (const auto found = answer.details.find({topic.name.value_or(""), partition.index});
        found != answer.details.end()) {
      fields.emplace_back("elr", found->second.elr);
      fields.emplace_back("last_known_elr", found->second.last_known_elr);
      eligible = fmt::format("\tElr: {}\tLastKnownElr: {}", ids(found->second.elr),
                             ids(found->second.last_known_elr));
    }
    partitions.push_back(Json::object(fields));
    if (is_folded(topic, partition, arguments)) continue;
    lines.push_back(
        fmt::format("\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}{}", name,
                    partition.index, id_or_none(partition.leader), to_string(partition.replicas),
                    eligible.empty() ? to_string(partition.isr) : ids(partition.isr), eligible));
  }
  return {join(lines, "\n"), Json::object({{"topic", topic.name},
                                           {"topic_id", to_string(topic.id)},
                                           {"partition_count", topic.partitions.size()},
                                           {"replication_factor", factor},
                                           {"configs", Json::object(configs)},
                                           {"partitions", Json::array(partitions)}})};
}

Output describe_topics(Context& context, const Arguments& arguments) {
  const BrokerAnswer answer = ask_about_topics(context, arguments, true);
  std::vector<std::string> texts;
  std::vector<Json> topics;
  for (std::size_t i = 0; i < answer.settings.size(); ++i) {
    const Output topic = describe_topic(answer, i, arguments);
    if (topic.text.empty()) continue;
    texts.push_back(topic.text);
    topics.push_back(topic.json);
  }
  note_folded(context, answer, arguments);
  if (texts.empty()) {
    context.console.note(has_filter(arguments) ? "No partition is in that state."
                                               : "There are no topics. Try `ctl topic create t`.");
  }
  return {join(texts, "\n"), Json::array(topics)};
}

Output list_topics(Context& context, const Arguments& arguments) {
  std::vector<std::string> names;
  for (const TopicMetadata& topic : ask_about_topics(context, arguments, false).metadata.topics) {
    names.push_back(printable(topic.name.value_or("")));
  }
  return {join(names, "\n"), names};
}

Output metadata_of_brokers(const wire::MetadataResponse& metadata) {
  std::vector<Row> rows{{"BROKER", "ADDRESS", "RACK", ""}};
  std::vector<Json> brokers;
  for (const auto& broker : metadata.brokers) {
    const std::string address = to_string(Endpoint{broker.host, broker.port});
    rows.push_back({id_or_none(broker.id), printable(address), printable(broker.rack.value_or("-")),
                    broker.id == metadata.controller ? "controller" : ""});
    brokers.push_back(
        Json::object({{"id", broker.id}, {"address", address}, {"rack", broker.rack}}));
  }
  return {brokers.empty() ? "It knows of no brokers." : format_table(rows), Json::array(brokers)};
}

Output metadata_of_topics(const wire::MetadataResponse& metadata, const Arguments& arguments) {
  const auto remark = [](Error error) { return error == Error::kNone ? "" : to_string(error); };
  std::vector<Row> rows{{"PARTITION", "LEADER", "EPOCH", "REPLICAS", "ISR", ""}};
  std::vector<Json> topics;
  for (const TopicMetadata& topic : metadata.topics) {
    const std::string name = printable(topic.name.value_or(""));
    if (topic.error != Error::kNone)
      rows.push_back({name, "-", "-", "-", "-", remark(topic.error)});
    std::vector<Json> partitions;
    for (const PartitionMetadata& partition : topic.partitions) {
      partitions.push_back(Json::object(metadata_fields(partition)));
      if (is_folded(topic, partition, arguments)) continue;
      rows.push_back({fmt::format("{}-{}", name, partition.index), id_or_none(partition.leader),
                      std::to_string(raw(partition.leader_epoch)), to_string(partition.replicas),
                      to_string(partition.isr), remark(partition.error)});
    }
    topics.push_back(Json::object({{"topic", topic.name},
                                   {"error", error_or_null(topic.error)},
                                   {"partitions", Json::array(partitions)}}));
  }
  return {topics.empty() ? "It knows of no topics." : format_table(rows), Json::array(topics)};
}

Output show_metadata(Context& context, const Arguments& arguments) {
  const BrokerAnswer answer = ask_about_topics(context, arguments, false);
  const Output brokers = metadata_of_brokers(answer.metadata);
  const Output topics = metadata_of_topics(answer.metadata, arguments);
  note_folded(context, answer, arguments);
  if (context.settings().is_kraft()) {
    context.console.note(
        "In KRaft mode a broker names a random broker as the controller. See: ctl quorum");
  }
  return {fmt::format("What broker {} tells a client:\n\n{}\n\n{}", answer.broker, brokers.text,
                      topics.text),
          Json::object({{"via", answer.broker},
                        {"cluster_id", answer.metadata.cluster_id},
                        {"controller", id_or_null(answer.metadata.controller)},
                        {"brokers", brokers.json},
                        {"topics", topics.json}})};
}

}  // namespace

std::vector<Command> describe_commands() {
  const Parameter via{"--via", broker_type(), "The broker to ask"};
  const Parameter timeout = timeout_parameter("How long to wait for an answer");
  return {
      {.words = "topic describe",
       .summary = "Show leaders, replicas and ISRs as kafka-topics does",
       .example = "topic describe orders --under-replicated",
       .use = Command::Use::kLooks,
       .traits = kActsOnCluster,
       .on_kafka = {write_topic_describe},
       .parameters = {topic_parameter(Count::kOptional),
                      {"--under-replicated", flag_type(), "Only where a replica is out of the ISR"},
                      {"--offline", flag_type(), "Only where there is no leader"},
                      {"--under-min-isr", flag_type(), "Only where the ISR is below its minimum"},
                      via,
                      timeout},
       .run = describe_topics},
      {.words = "topic list",
       .summary = "List the topics",
       .example = "topic list",
       .use = Command::Use::kLooks,
       .traits = kActsOnCluster,
       .on_kafka = {write_topic_list},
       .parameters = {via, timeout},
       .run = list_topics},
      {.words = "metadata",
       .summary = "Show what one broker tells a client",
       .example = "metadata orders --via 2",
       .use = Command::Use::kLooks,
       .traits = kOnlyPrints,
       .on_kafka = {write_metadata},
       .parameters = {topic_parameter(Count::kOptional), via, timeout},
       .run = show_metadata},
  };
}

}  // namespace brokerlab::lab
