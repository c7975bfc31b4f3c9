#include "lab/script/fact_sentence.h"

#include <fmt/core.h>

#include <map>

#include "brokerd/base/text.h"
#include "lab/command/table.h"

namespace brokerlab::lab {
namespace {

struct ValueForm {
  AnswerForm::Kind kind;
  const char* hint;
};

constexpr ValueForm kOneBroker{AnswerForm::Kind::kNode, "a broker id, or none"};
constexpr ValueForm kOneController{AnswerForm::Kind::kNode, "a controller's id, or none"};
constexpr ValueForm kSomeBrokers{AnswerForm::Kind::kNodeSet, "broker ids, such as 1,2"};
constexpr ValueForm kBrokersInOrder{AnswerForm::Kind::kNodeList, "broker ids, such as 1,2"};
constexpr ValueForm kNumber{AnswerForm::Kind::kNumber, "a number"};
constexpr ValueForm kYesOrNo{AnswerForm::Kind::kYesOrNo, "yes or no"};
constexpr ValueForm kAnyValue{AnswerForm::Kind::kText, "a value"};

// In a sentence, {0} is the topic or partition, {1} the name or key, and {2} the value.
struct FactWording {
  ValueForm form;
  const char* sentence;
  const char* if_none = nullptr;
};

// Null for a fact that has no wording here. Such a fact is shown as it was written.
const FactWording* wording_of(const Query& query, ClusterMode mode) {
  static const std::map<std::string, FactWording> kraft_wordings = {
      {"controller", {kOneController, "the active controller is {2}", "no controller is active"}},
      {"live",
       {kSomeBrokers, "the list of brokers that are not fenced is {2}", "every broker is fenced"}},
  };
  static const std::map<std::string, FactWording> wordings = {
      {"leader", {kOneBroker, "the leader of {0} is broker {2}", "partition {0} has no leader"}},
      {"controller", {kOneBroker, "the controller is broker {2}", "there is no controller"}},
      {"elr",
       {kSomeBrokers, "the list of eligible replicas of {0} is {2}",
        "no replica of {0} is on the eligible list"}},
      {"fenced", {kSomeBrokers, "the list of fenced brokers is {2}", "no broker is fenced"}},
      {"quorum-epoch", {kNumber, "the epoch of the quorum is {2}"}},
      {"coordinator",
       {kOneBroker, "the coordinator of group {1} is broker {2}", "group {1} has no coordinator"}},
      {"isr", {kSomeBrokers, "the ISR of {0} is {2}", "the ISR of {0} is empty"}},
      {"replicas", {kBrokersInOrder, "the replica list of {0} is {2}"}},
      {"live", {kSomeBrokers, "the list of registered brokers is {2}", "no broker is registered"}},
      {"isr-size", {kNumber, "the size of the ISR of {0} is {2}"}},
      {"epoch", {kNumber, "the leader epoch of {0} is {2}"}},
      {"controller-epoch", {kNumber, "the controller epoch is {2}"}},
      {"hw", {kNumber, "the high watermark of {0} is {2}"}},
      {"log-end", {kNumber, "the log of {0} ends at offset {2}"}},
      {"offline", {kNumber, "the number of offline partitions is {2}"}},
      {"under-replicated", {kNumber, "the number of under-replicated partitions is {2}"}},
      {"acked", {kNumber, "the number of acknowledged writes to {0} is {2}"}},
      {"failed", {kNumber, "the number of failed writes to {0} is {2}"}},
      {"lost", {kNumber, "the number of acknowledged records that {0} has lost is {2}"}},
      {"duplicated", {kNumber, "the number of duplicates in {0} is {2}"}},
      {"readable", {kNumber, "the number of records that a consumer can read from {0} is {2}"}},
      {"reread", {kNumber, "the number of records that group {1} was given again is {2}"}},
      {"metric", {kNumber, "the metric {1} is {2}"}},
      {"config", {kAnyValue, "the setting {1} of {0} is {2}"}},
      {"serving",
       {kYesOrNo, "a leader of {0} answers clients", "no leader of {0} answers clients"}},
  };
  if (mode == ClusterMode::kKraft && kraft_wordings.contains(query.fact->name))
    return &kraft_wordings.at(query.fact->name);
  const auto found = wordings.find(query.fact->name);
  return found == wordings.end() ? nullptr : &found->second;
}

}  // namespace

AnswerForm form_of_value(const Query& query, ClusterMode mode) {
  const FactWording* const wording = wording_of(query, mode);
  if (wording != nullptr) return {wording->form.kind, wording->form.hint};
  return {AnswerForm::Kind::kText, "the value of the fact " + query.fact->name};
}

std::string fact_sentence(const std::string& fact, const Answer& answer, ClusterMode mode) {
  const Query query = parse_query(fact);
  const FactWording* const wording = wording_of(query, mode);
  const std::string value = answer_text(answer);
  if (wording == nullptr || answer.kind == Answer::Kind::kUnknown) {
    return fmt::format("{} is {}.", printable(fact), value);
  }
  const Subject& subject = query.subject;
  const bool is_none = wording->if_none != nullptr && (value == "none" || value == "no");
  const std::string sentence = fmt::format(
      fmt::runtime(is_none ? wording->if_none : wording->sentence),
      printable(subject.partition.topic.empty() ? subject.topic : to_string(subject.partition)),
      printable(subject.name), value);
  if (!subject.viewer) return capitalized(sentence) + ".";
  return fmt::format("According to broker {}, {}.", *subject.viewer, sentence);
}

}  // namespace brokerlab::lab
