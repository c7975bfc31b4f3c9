#include "lab/actions/commands.h"

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"
#include "lab/cluster/selectors.h"
#include "lab/explain/why/findings.h"
#include "lab/explain/why/group.h"
#include "lab/explain/why/report.h"
#include "lab/explain/why/transactions.h"

namespace brokerlab::lab {
namespace {

constexpr std::string_view kTopicPrefix = "topic:";
constexpr std::string_view kGroupPrefix = "group:";
constexpr std::string_view kTransactionPrefix = "transaction:";

bool is_accepted(const Type& type, const std::string& text) {
  try {
    type.check(text);
    return true;
  } catch (const BadUsage&) {
    return false;
  }
}

std::string without_prefix(const std::string& subject) {
  return subject.starts_with(kTopicPrefix) ? subject.substr(kTopicPrefix.size()) : subject;
}

void check_subject(const std::string& subject) {
  if (subject.starts_with(kGroupPrefix) && subject != kGroupPrefix) return;
  if (subject.starts_with(kTransactionPrefix) && subject != kTransactionPrefix) return;
  if (is_accepted(broker_type(), subject) || is_accepted(partition_type(), subject) ||
      !check_topic_name(without_prefix(subject)))
    return;
  throw BadUsage(in_quotes(subject) +
                 " is not a topic, a partition, a broker or a group. Write it as in orders, "
                 "orders-0, 2, controller, group:billing or transaction:ID.");
}

bool has_topic(const Snapshot& cluster, const std::string& name) {
  return cluster.topics.contains(name) || cluster.deleting.contains(name);
}

// `orders-0` is a partition of `orders`, unless only a topic has that whole name.
bool names_partition(const Snapshot& cluster, const std::string& subject) {
  if (subject.starts_with(kTopicPrefix) || !is_accepted(partition_type(), subject)) return false;
  const TopicPartition id = parse_partition(subject);
  const bool exists = cluster.topics.contains(id.topic) &&
                      id.index < std::ssize(cluster.topic(id.topic).partitions);
  return exists || !has_topic(cluster, subject);
}

[[noreturn]] void refuse_unknown_group(const EventSearch& events, const std::string& group) {
  std::vector<std::string> names;
  for (const auto& [name, homes] : events.groups()) names.push_back(name);
  throw Refused("There is no group " + in_quotes(group) + "." + did_you_mean(group, names) +
                " `ctl group list` shows them all.");
}

// Events call a broker `broker-2`, and a group is easily named without its prefix.
std::string subject_meant(Context& context, const std::string& typed) {
  const Snapshot cluster = context.snapshot();
  if (has_topic(cluster, typed) || typed.find(':') != std::string::npos ||
      is_accepted(broker_type(), typed))
    return typed;
  if (is_accepted(partition_type(), typed) && has_topic(cluster, parse_partition(typed).topic))
    return typed;
  if (const auto broker = broker_of_actor(typed)) return std::to_string(raw(*broker));
  return EventSearch(context).groups().contains(typed) ? std::string(kGroupPrefix) + typed : typed;
}

Output run_why(Context& context, const Arguments& arguments) {
  const std::string subject = subject_meant(context, arguments.text("SUBJECT"));
  const auto report = [&](const Evidence& evidence, Explanation findings) {
    explain_cluster(evidence, findings);
    return report_explanation(context.console, evidence.cluster, subject, findings);
  };
  if (subject.starts_with(kGroupPrefix)) {
    const GroupEvidence group(context, subject.substr(kGroupPrefix.size()));
    const Evidence evidence(context, {});
    const Explanation findings = explain_group(evidence, group);
    if (findings.empty()) refuse_unknown_group(evidence.events, group.name);
    return report(evidence, findings);
  }
  if (subject.starts_with(kTransactionPrefix)) {
    const std::string id = subject.substr(kTransactionPrefix.size());
    const Evidence evidence(context, {});
    const Explanation findings = explain_transactional_id(evidence, id);
    if (!findings.empty()) return report(evidence, findings);
    throw Refused("The journals have no transactional id " + in_quotes(id) +
                  ". `ctl transaction list` shows them all.");
  }
  if (is_accepted(broker_type(), subject)) {
    const Evidence evidence(context, {});
    Explanation findings;
    const bool asks_for_none = evidence.cluster.is_kraft() && lower_case(subject) == "controller" &&
                               evidence.cluster.controller == kNoBroker;
    if (asks_for_none) return report(evidence, findings);
    for (const BrokerId id : select_brokers(evidence.cluster, {subject})) {
      const Explanation more = explain_broker(evidence, evidence.cluster.broker(id));
      findings.insert(findings.end(), more.begin(), more.end());
    }
    return report(evidence, findings);
  }
  if (names_partition(context.snapshot(), subject)) {
    const TopicPartition id = parse_partition(subject);
    const Evidence evidence(context, {id.topic});
    return report(evidence, explain_partition(evidence, id));
  }
  const Evidence evidence(context, {without_prefix(subject)});
  return report(evidence, explain_topic(evidence, without_prefix(subject)));
}

}  // namespace

Command why_command() {
  return {.words = "why",
          .summary = "Explain the state of a topic, partition, broker or group",
          .example = "why orders-0",
          .use = Command::Use::kLooks,
          .traits = {.in_answers = true, .on_page = true, .reveals_mystery = true},
          .needs = {Feature::kJournals},
          .parameters = {{"SUBJECT",
                          {"TOPIC|TOPIC-P|BROKER|group:G", check_subject},
                          "What to explain",
                          Count::kOne}},
          .run = run_why,
          .details =
              "For a topic whose name could be a broker's or a partition's, write topic:NAME.\n"
              "For a transactional id, write transaction:ID."};
}

}  // namespace brokerlab::lab
