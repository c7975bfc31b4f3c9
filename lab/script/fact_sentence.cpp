#include "lab/script/fact_sentence.h"

#include <fmt/core.h>

#include <map>

#include "brokerd/base/counted.h"
#include "brokerd/base/text.h"
#include "lab/command/table.h"
#include "lab/command/types.h"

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
constexpr ValueForm kClientName{AnswerForm::Kind::kText, "a client's name, or none"};
constexpr ValueForm kAnyValue{AnswerForm::Kind::kText, "a value"};

// In a sentence, {0} is the topic or partition, {1} the name or key, and {2} the value. {3} is the
// value with its noun: "2 records", or for a list "brokers 1 and 3".
struct FactWording {
  ValueForm form;
  const char* sentence;
  const char* if_none = nullptr;  // For the values none, no and 0.
  const char* noun = "";
};

// Null for a fact that has no wording here. Such a fact is shown as it was written.
const FactWording* wording_of(const Query& query, ClusterMode mode) {
  static const FactWording active_controller = {kOneController, "the active controller is {2}",
                                                "no controller is active"};
  static const FactWording topic_count = {kNumber, "the cluster has {3}", nullptr, "topic"};
  static const std::map<std::string, FactWording> wordings = {
      {"leader", {kOneBroker, "the leader of {0} is broker {2}", "partition {0} has no leader"}},
      {"follower",
       {kOneBroker, "the first running follower of {0} is broker {2}",
        "partition {0} has no running follower"}},
      {"controller", {kOneBroker, "the controller is broker {2}", "there is no controller"}},
      {"controllers", {kSomeBrokers, "the list of controllers is {2}"}},
      {"elr",
       {kSomeBrokers, "the list of eligible replicas of {0} is {2}",
        "partition {0} has no eligible replica"}},
      {"fenced", {kSomeBrokers, "the controller has fenced {3}", "no broker is fenced"}},
      {"quorum-epoch", {kNumber, "the epoch of the quorum is {2}"}},
      {"coordinator",
       {kOneBroker, "the coordinator of group {1} is broker {2}", "group {1} has no coordinator"}},
      {"isr", {kSomeBrokers, "the ISR of {0} is {2}", "the ISR of {0} is empty"}},
      {"replicas", {kBrokersInOrder, "the replica list of {0} is {2}"}},
      {"live", {kSomeBrokers, "the cluster counts {3} as alive", "no broker counts as alive"}},
      {"all", {kSomeBrokers, "the cluster has {3}", "the cluster has no broker"}},
      {"rack", {kSomeBrokers, "rack {1} holds {3}", "rack {1} holds no broker"}},
      {"isr-size", {kNumber, "the ISR of {0} has {3}", "the ISR of {0} is empty", "member"}},
      {"epoch", {kNumber, "the leader epoch of {0} is {2}"}},
      {"controller-epoch", {kNumber, "the controller epoch is {2}"}},
      {"hw", {kNumber, "the high watermark of {0} is {2}"}},
      {"log-end", {kNumber, "the log end of {0} is {2}"}},
      {"offline", {kNumber, "the cluster has {3}", "no partition is offline", "offline partition"}},
      {"under-replicated",
       {kNumber, "the cluster has {3}", "no partition is under-replicated",
        "under-replicated partition"}},
      {"healthy", {kYesOrNo, "the cluster is healthy", "the cluster is not healthy"}},
      {"restarts",
       {kNumber, "server {1} has been restarted {3}", "server {1} has not been restarted", "time"}},
      {"acked",
       {kNumber, "the cluster has acknowledged {3} to {0}", "no write to {0} has been acknowledged",
        "write"}},
      {"outside-acked",
       {kNumber, "the cluster has acknowledged {3} to {0} from other clients than the lab's",
        nullptr, "write"}},
      {"failed", {kNumber, "topic {0} has had {3}", "no write to {0} has failed", "failed write"}},
      {"lost",
       {kNumber, "topic {0} has lost {3}", "topic {0} has lost no acknowledged record",
        "acknowledged record"}},
      {"unavailable",
       {kNumber, "topic {0} has {3} that nobody can read at present",
        "no record of {0} is on a partition that cannot be read", "acknowledged record"}},
      {"duplicated", {kNumber, "topic {0} holds {3}", "topic {0} holds no duplicate", "duplicate"}},
      {"readable", {kNumber, "a consumer can read {3} from {0}", nullptr, "record"}},
      {"read-committed",
       {kNumber, "a consumer with read_committed can read {3} from {0}", nullptr, "record"}},
      {"aborted",
       {kNumber, "topic {0} holds {3}", "topic {0} holds no aborted record", "aborted record"}},
      {"open",
       {kNumber, "topic {0} holds {3} of open transactions",
        "topic {0} holds no record of an open transaction", "record"}},
      {"torn",
       {kNumber, "topic {0} holds {3}", "topic {0} holds no torn transaction", "torn transaction"}},
      {"lso", {kNumber, "the last stable offset of {0} is {2}"}},
      {"transaction",
       {kAnyValue, "the state of the transaction of {1} is {2}",
        "the transactional id {1} is not in use"}},
      {"txn-coordinator",
       {kOneBroker, "the transaction coordinator of {1} is broker {2}",
        "the transactional id {1} has no coordinator"}},
      {"consumed", {kNumber, "group {1} has read {3}", nullptr, "record"}},
      {"reread",
       {kNumber, "group {1} has read {3} again", "group {1} has read no record twice", "record"}},
      {"members", {kNumber, "group {1} has {3}", "group {1} has no members", "member"}},
      {"lag", {kNumber, "the lag of group {1} is {2}"}},
      {"metric", {kNumber, "the metric {1} is {2}"}},
      {"config", {kAnyValue, "the setting {1} of {0} is {2}"}},
      {"exists", {kYesOrNo, "the znode {1} exists", "there is no znode {1}"}},
      {"data", {kAnyValue, "the data of {1} is {2}"}},
      {"children", {kNumber, "the znode {1} has {3}", nullptr, "child node"}},
      {"owner", {kClientName, "the owner of {1} is {2}", "no session owns {1}"}},
      {"holders",
       {kAnyValue, "the list of clients that believe that they hold {1} is {2}",
        "no client believes that it holds {1}"}},
      {"notifications", {kNumber, "the clients of {1} have had {3}", nullptr, "notification"}},
      {"notified", {kNumber, "client {1} has had {3}", nullptr, "notification"}},
      {"seen", {kAnyValue, "the data that client {1} last read is {2}"}},
      {"token", {kNumber, "the token of client {1} is {2}", "client {1} has no token"}},
      {"resource", {kAnyValue, "the value of the resource is {2}"}},
      {"serving", {kYesOrNo, "clients can use partition {0}", "no client can use partition {0}"}},
  };
  const std::string& name = query.fact->name;
  if (name == "controller" && mode == ClusterMode::kKraft) return &active_controller;
  if (name == "metric" && query.subject.name == "GlobalTopicCount") return &topic_count;
  const auto found = wordings.find(name);
  return found == wordings.end() ? nullptr : &found->second;
}

bool has_words(const FactWording* wording, const Answer& answer) {
  return wording != nullptr && answer.kind != Answer::Kind::kUnknown;
}

std::string value_with_noun(const Answer& answer, const char* noun) {
  if (answer.kind == Answer::Kind::kNumber) return counted(answer.number, noun);
  return answer.brokers.empty() ? answer_text(answer) : name_brokers(answer.brokers);
}

// "MaxLag@2" becomes "MaxLag of broker 2".
std::string name_in_words(const Query& query) {
  std::string name = printable(query.subject.name);
  const std::size_t at = name.find('@');
  if (query.fact->name == "metric" && at != std::string::npos) name.replace(at, 1, " of broker ");
  return name;
}

}  // namespace

AnswerForm form_of_value(const Query& query, ClusterMode mode) {
  const FactWording* const wording = wording_of(query, mode);
  if (wording != nullptr) return {wording->form.kind, wording->form.hint};
  return {AnswerForm::Kind::kText, "the value of the fact " + query.fact->name};
}

std::string fact_clause(const std::string& fact, const Answer& answer, ClusterMode mode) {
  const Query query = parse_query(fact);
  const FactWording* const wording = wording_of(query, mode);
  const std::string value = answer_text(answer);
  if (!has_words(wording, answer)) return fmt::format("{} is {}", printable(fact), value);
  const Subject& subject = query.subject;
  // Only a count of 0 means none. A broker may have the id 0.
  const bool is_none = value == "none" || value == "no" ||
                       (value == "0" && wording->form.kind == AnswerForm::Kind::kNumber);
  std::string clause = fmt::format(
      fmt::runtime(is_none && wording->if_none != nullptr ? wording->if_none : wording->sentence),
      printable(subject.partition.topic.empty() ? subject.topic : to_string(subject.partition)),
      name_in_words(query), value, value_with_noun(answer, wording->noun));
  if (!subject.viewer) return clause;
  // Each replica has a log end of its own. The other facts are what a broker believes.
  if (query.fact->name == "log-end")
    return fmt::format("on broker {}, {}", *subject.viewer, clause);
  return fmt::format("according to broker {}, {}", *subject.viewer, clause);
}

std::string fact_sentence(const std::string& fact, const Answer& answer, ClusterMode mode) {
  const std::string clause = fact_clause(fact, answer, mode);
  return (has_words(wording_of(parse_query(fact), mode), answer) ? capitalized(clause) : clause) +
         ".";
}

}  // namespace brokerlab::lab
