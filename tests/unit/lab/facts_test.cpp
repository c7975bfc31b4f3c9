// Selectors, and the comparisons of `expect`.
#include "lab/cluster/selectors.h"
#include "lab/explain/facts/comparison.h"
#include "lab/script/fact_sentence.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {

TEST_CASE("The answer to a question is a sentence", "[lab]") {
  constexpr ClusterMode kMode = ClusterMode::kZooKeeper;
  CHECK(form_of_value(parse_query("leader:t-0"), kMode).hint == "a broker id, or none");
  CHECK(fact_sentence("leader:t-0", Answer{}, kMode) == "Partition t-0 has no leader.");
  CHECK(fact_sentence("leader:t-0@2", Answer::of(1), kMode) ==
        "According to broker 2, the leader of t-0 is broker 1.");
  CHECK(fact_sentence("serving:t-0", Answer::of("no"), kMode) ==
        "No client can use partition t-0.");
  CHECK(fact_sentence("lost:t", Answer::unknown(""), kMode) == "lost:t is unknown.");
  CHECK(fact_sentence("restarts:1", Answer::of(2), kMode) ==
        "Server 1 has been restarted 2 times.");
  CHECK(fact_sentence("lost:t", Answer::of(1), kMode) == "Topic t has lost 1 acknowledged record.");
  CHECK(fact_sentence("failed:t", Answer::of(0), kMode) == "No write to t has failed.");
  CHECK(fact_sentence("leader:t-0", Answer::of(0), kMode) == "The leader of t-0 is broker 0.");
  CHECK(fact_sentence("metric:MaxLag@2", Answer::of(0), kMode) ==
        "The metric MaxLag of broker 2 is 0.");
  CHECK(fact_sentence("live", {.kind = Answer::Kind::kSet, .brokers = ids({1, 3})}, kMode) ==
        "The cluster counts brokers 1 and 3 as alive.");
  CHECK(fact_sentence("controller", Answer::of(102), ClusterMode::kKraft) ==
        "The active controller is 102.");
}

TEST_CASE("Every fact has a sentence", "[lab]") {
  for (const FactDefinition& fact : fact_definitions()) {
    INFO(fact.name);
    CHECK_FALSE(mentions(form_of_value({&fact}, ClusterMode::kZooKeeper).hint, "the fact"));
  }
}

TEST_CASE("Selectors name brokers by what they are at present", "[lab]") {
  Snapshot cluster = resting_cluster();
  CHECK(select_brokers(cluster, {"Controller"}) == ids({3}));
  CHECK(select_brokers(cluster, {"follower:t-0", "leader:t-0,2"}) == ids({2, 1}));
  CHECK(select_brokers(cluster, {"rack:a"}) == ids({1, 3}));
  CHECK(select_brokers(cluster, {"2,", "all"}) == ids({2, 1, 3}));

  cluster.brokers[1].process.reset();
  CHECK(select_brokers(cluster, {"follower:t-0"}) == ids({3}));

  const auto refusal = [&](const char* selector) {
    return complaint<Refused>([&] { return select_broker(cluster, selector); });
  };
  CHECK(refusal("7") == "There is no broker 7. This lab has brokers 1, 2 and 3.");
  CHECK(mentions(refusal("leader:tt-0"), "Did you mean 't'?"));
  CHECK(mentions(refusal("leader:t-1"), "The topic has 1 partition,"));
  CHECK(mentions(refusal("coordinator:g"), "No broker is 'coordinator:g'"));
  CHECK(mentions(refusal("rack:a"), "means brokers 1 and 3"));
}

TEST_CASE("A comparison follows the kind of the answer", "[lab]") {
  const Answer two = Answer::of(2);
  const Answer isr{.kind = Answer::Kind::kSet, .brokers = ids({3, 1})};
  const Answer replicas{.kind = Answer::Kind::kList, .brokers = ids({3, 1})};
  const Answer none;
  const Answer unknown = Answer::unknown("");
  const Answer text = Answer::of(std::string("yes"));
  const struct {
    Answer answer;
    const char* op;
    const char* value;
    bool held;
  } rows[] = {
      {two, "==", "2", true},
      {two, "not", "2", false},
      {two, "is", "none", false},
      {two, "<", "2", false},
      {two, "<=", "2", true},
      {two, "above", "1", true},
      {two, ">=", "3", false},
      {two, "has", "2", true},
      {isr, "==", "1,3", true},
      {isr, "==", "1", false},
      {replicas, "==", "1,3", false},
      {replicas, "==", "3,1", true},
      {isr, "has", "1,3", true},
      {isr, "has", "1,2", false},
      {isr, "lacks", "2", true},
      {isr, "lacks", "1,2", false},
      {none, "==", "none", true},
      {none, "==", "-1", true},
      {none, "!=", "1", true},
      {none, "<", "5", false},
      {unknown, "==", "0", false},
      {unknown, "!=", "0", false},
      {unknown, "==", "unknown", false},
      {text, "==", "YES", true},
      {text, "==", "no", false},
  };
  for (const auto& row : rows) {
    CAPTURE(&row - rows, row.op, row.value);
    CHECK(holds(row.answer, parse_operator(row.op), row.value) == row.held);
  }
  CHECK_THROWS_AS(holds(two, Operator::kUnequal, "tow"), BadUsage);
  CHECK_THROWS_AS(holds(isr, Operator::kLacks, "x"), BadUsage);
  CHECK_THROWS_AS(holds(isr, Operator::kBelow, "3"), BadUsage);
}

}  // namespace brokerlab::lab
