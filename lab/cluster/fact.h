// A fact is a question about the cluster with a short answer, such as `isr:orders-0`. `get` prints
// it and `expect` tests it.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "lab/cluster/context.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {

struct Answer {
  enum class Kind {
    kNone,     // There is no such thing at present, as with the leader of an offline partition.
    kUnknown,  // The value is not known at present. It is neither equal nor unequal to any value.
    kNumber,
    kText,
    kList,  // A list of brokers, whose order matters.
    kSet,   // A list of brokers, compared in any order.
  };
  Kind kind = Kind::kNone;
  std::int64_t number = 0;
  std::string text;  // With kNone it is "none", if the fact is a text at other times.
  BrokerList brokers;
  std::string detail;  // Shown by a failed `expect`: which records were lost, why it is unknown.

  [[nodiscard]] static Answer of(std::int64_t number) { return {Kind::kNumber, number}; }
  [[nodiscard]] static Answer of(std::string text) { return {Kind::kText, 0, std::move(text)}; }
  [[nodiscard]] static Answer no_text() { return {Kind::kNone, 0, "none"}; }
  [[nodiscard]] static Answer unknown(std::string why) {
    return {.kind = Kind::kUnknown, .detail = std::move(why)};
  }
};

// The parsed text that follows the fact's name. The topic or partition is known to exist.
struct Subject {
  enum class Kind {
    kNone,
    kTopic,              // acked:T
    kTopicAndKey,        // config:T:KEY
    kPartition,          // serving:T-P
    kPartitionOrBelief,  // leader:T-P, or leader:T-P@BROKER
    kBroker,             // restarts:BROKER
    kName,               // consumed:GROUP
    kPath,               // exists:/PATH
  };
  std::string topic;
  TopicPartition partition;
  std::string name;                // The key, the group, the path or the broker's selector.
  std::optional<BrokerId> viewer;  // After the @.
};

struct FactDefinition {
  std::string name;  // "isr"
  Subject::Kind subject = Subject::Kind::kNone;
  std::string summary;
  // `expect` calls it again and again, so it must return within about a session timeout.
  std::function<Answer(Context&, const Snapshot&, const Subject&)> answer;
  Duration poll = Milliseconds(2);  // The pause between two calls.
};

// The facts of this program. lab/app defines the list.
[[nodiscard]] const std::vector<FactDefinition>& fact_definitions();

}  // namespace brokerlab::lab
