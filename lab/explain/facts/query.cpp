#include "lab/explain/facts/query.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/selectors.h"

namespace brokerlab::lab {
namespace {

std::string fact_name_in(const std::string& text) {
  return lower_case(text.substr(0, text.find(':')));
}

const FactDefinition* find_fact(const std::string& name) {
  for (const FactDefinition& fact : fact_definitions()) {
    if (fact.name == name) return &fact;
  }
  return nullptr;
}

// Nothing if `text` lacks a part.
std::optional<Subject> parse_subject(Subject::Kind kind, std::string text) {
  Subject subject;
  if (const std::size_t at = text.rfind('@');
      kind == Subject::Kind::kPartitionOrBelief && at != std::string::npos) {
    integer_type(0, kBrokerIdMax).check(text.substr(at + 1));
    subject.viewer = static_cast<BrokerId>(parse_integer(text.substr(at + 1)).value());
    text.erase(at);
  }
  if (text.empty() != (kind == Subject::Kind::kNone)) return std::nullopt;
  switch (kind) {
    case Subject::Kind::kNone:
      break;
    case Subject::Kind::kTopic:
      subject.topic = text;
      break;
    case Subject::Kind::kTopicAndKey: {
      const auto parts = split(text, ':');
      if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) return std::nullopt;
      subject.topic = parts[0];
      subject.name = lower_case(parts[1]);
      break;
    }
    case Subject::Kind::kPartition:
    case Subject::Kind::kPartitionOrBelief:
      subject.partition = parse_partition(text);
      subject.topic = subject.partition.topic;
      break;
    case Subject::Kind::kBroker:
      broker_type().check(text);
      [[fallthrough]];
    case Subject::Kind::kName:
      subject.name = text;
      break;
    case Subject::Kind::kPath:
      if (!text.starts_with('/')) return std::nullopt;
      while (text.size() > 1 && text.ends_with('/')) text.pop_back();
      subject.name = text;
      break;
  }
  return subject;
}

}  // namespace

Type fact_type() {
  return {"FACT", [](const std::string& text) { (void)parse_query(text); }};
}

bool names_a_fact(const std::string& text) { return find_fact(fact_name_in(text)) != nullptr; }

std::string fact_usage(const FactDefinition& fact) {
  // In the order of Subject::Kind.
  constexpr const char* kSubjects[] = {
      "", ":TOPIC", ":TOPIC:KEY", ":TOPIC-P", ":TOPIC-P[@ID]", ":BROKER", ":NAME", ":/PATH"};
  return fact.name + kSubjects[raw(fact.subject)];
}

Query parse_query(const std::string& text) {
  const FactDefinition* const fact = find_fact(fact_name_in(text));
  if (fact == nullptr) {
    std::vector<std::string> names;
    for (const FactDefinition& known : fact_definitions()) names.push_back(known.name);
    throw BadUsage(fmt::format("{} is not a fact.{} They are listed by: ctl get --help",
                               in_quotes(text), did_you_mean(fact_name_in(text), names)));
  }
  const std::size_t colon = text.find(':');
  const auto subject =
      parse_subject(fact->subject, colon == std::string::npos ? "" : text.substr(colon + 1));
  if (!subject) {
    throw BadUsage(fmt::format("{} should be written {}.", in_quotes(text), fact_usage(*fact)));
  }
  return {fact, *subject};
}

Answer answer_query(Context& context, const Snapshot& cluster, const Query& query) {
  const Subject& subject = query.subject;
  if (!subject.topic.empty()) (void)cluster.topic(subject.topic);
  if (!subject.partition.topic.empty()) (void)cluster.partition(subject.partition);
  return query.fact->answer(context, cluster, subject);
}

std::string answer_text(const Answer& answer) {
  switch (answer.kind) {
    case Answer::Kind::kNone:
      return "none";
    case Answer::Kind::kUnknown:
      return "unknown";
    case Answer::Kind::kNumber:
      return std::to_string(answer.number);
    case Answer::Kind::kText:
      return printable(answer.text);
    default:
      return to_string(answer.brokers);
  }
}

Json answer_json(const Answer& answer) {
  switch (answer.kind) {
    case Answer::Kind::kNone:
      return {};
    case Answer::Kind::kUnknown:
      return "unknown";
    case Answer::Kind::kNumber:
      return answer.number;
    case Answer::Kind::kText:
      return answer.text;
    default:
      return answer.brokers;
  }
}

}  // namespace brokerlab::lab
