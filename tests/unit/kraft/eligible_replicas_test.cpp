// The expected values of the table were measured on Kafka 4.4.0.
#include "brokerd/base/text.h"
#include "brokerd/kraft/controller/config_records.h"
#include "brokerd/kraft/controller/elections.h"
#include "tests/unit/kraft/controller_bench.h"

namespace brokerlab::test {
namespace {

void take_step(ControllerBench& bench, std::string_view step) {
  const int id = step.back() - '0';
  if (step.starts_with("stop")) bench.stop(id);
  if (step.starts_with("kill") || step.starts_with("pause")) bench.silence(id);
  if (step.starts_with("wipe")) bench.wipe(id);
  if (step.starts_with("start")) bench.start(id);
  if (step.starts_with("resume")) bench.wake(id);
}

Error set_config(ControllerBench& bench, wire::ResourceType type, const std::string& name,
                 const std::string& key, const std::optional<std::string>& value) {
  const auto operation = value ? wire::ConfigOperation::kSet : wire::ConfigOperation::kDelete;
  Error error{};
  bench.decide([&](kraft::ControllerResult& result) {
    error = alter_configs(result, {{{type, name, {{key, operation, value}}}}}).results.at(0).error;
  });
  return error;
}

TEST_CASE("Eligible leader replicas decide who leads after all replicas have left", "[kraft]") {
  struct Row {
    const char* story;
    int min_isr;
    const char* steps;
    const char* outcome;  // Leader / ISR / ELR / last known leader.
    bool is_unclean;
  };
  const Row row = GENERATE(values<Row>({
      {"the ISR is large enough", 2, "kill 1", "2 / 2,3 / none / none", false},
      {"the ISR is too small", 2, "kill 1,kill 2", "3 / 3 / 2 / none", false},
      {"the ISR is empty", 2, "kill 1,kill 2,kill 3", "none / none / 2,3 / 3", false},
      {"1 left too early", 2, "kill 1,stop 2,kill 3,start 1", "none / none / 2,3 / 3", false},
      {"2 stopped cleanly", 2, "kill 1,stop 2,kill 3,start 1,start 2", "2 / 2 / 3 / none", false},
      {"3 is wiped", 2, "kill 1,stop 2,kill 3,wipe 3,start 3", "none / none / 2 / 3", false},
      {"2 has what 3 lost", 2, "kill 1,stop 2,kill 3,wipe 3,start 3,start 2", "2 / 2 / none / none",
       false},
      {"only 2 is back", 2, "kill 1,kill 2,kill 3,start 2", "none / none / 3 / 3", false},
      {"only 3 is back", 2, "kill 1,kill 2,kill 3,start 3", "none / none / 2 / 3", false},
      {"2 and then 3", 2, "kill 1,kill 2,kill 3,start 2,start 3", "3 / 3 / none / none", true},
      {"3 and then 2", 2, "kill 1,kill 2,kill 3,start 3,start 2", "3 / 3 / none / none", true},
      {"the wiped one is chosen", 2, "kill 1,kill 2,kill 3,wipe 3,start 2,start 3",
       "3 / 3 / none / none", true},
      {"2 was only paused", 2, "kill 1,pause 2,kill 3,wipe 3,start 3,resume 2",
       "2 / 2 / none / none", false},
      {"the minimum is 1", 1, "kill 1,stop 2,kill 3,wipe 3,start 2,start 3", "3 / 3 / none / none",
       true},
  }));
  CAPTURE(row.story);
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}), row.min_isr);
  for (const std::string_view step : split(row.steps, ',')) take_step(bench, step);
  CHECK(bench.summary() == row.outcome);
  CHECK(bench.state().recovering == row.is_unclean);
}

TEST_CASE("A wiped broker cannot lead before it has named its new folder", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({3}));
  bench.silence(3);
  bench.wipe(3);
  REQUIRE(bench.register_as(3) == Error::kNone);
  bench.wake(3);
  CHECK(bench.summary() == "none / none / none / 3");
}

TEST_CASE("Allowing unclean elections starts none before the periodic check", "[kraft]") {
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  for (const char* step : {"kill 1", "kill 2", "kill 3", "start 1"}) take_step(bench, step);
  set_config(bench, wire::ResourceType::kTopic, "t", "unclean.leader.election.enable", "true");
  bench.wait(200);
  CHECK(bench.state().leader == kNoBroker);
  bench.wait(100);
  CHECK(bench.summary() == "1 / 1 / none / none");
}

TEST_CASE("The ELR lasts only while everybody has the same minimum", "[kraft]") {
  using wire::ResourceType;
  ControllerBench bench;
  bench.create("t", brokers({1, 2, 3}));
  for (const char* step : {"kill 1", "kill 2"}) take_step(bench, step);
  const std::string key = "min.insync.replicas";
  CHECK(set_config(bench, ResourceType::kBroker, "3", key, "1") == Error::kInvalidConfig);
  CHECK(set_config(bench, ResourceType::kBroker, "", key, std::nullopt) == Error::kInvalidConfig);
  CHECK(set_config(bench, ResourceType::kTopic, "t", key, "2") == Error::kNone);
  CHECK(bench.summary() == "3 / 3 / 2 / none");

  SECTION("a new minimum for the topic") { set_config(bench, ResourceType::kTopic, "t", key, "3"); }
  SECTION("a default for all brokers") { set_config(bench, ResourceType::kBroker, "", key, "1"); }
  SECTION("an ISR that is large enough again") {
    bench.start(1);
    CHECK(bench.propose(brokers({1, 3})) == Error::kNone);
  }
  CHECK(bench.state().elr.empty());
}

TEST_CASE("After any story, each replica that may lead cleanly has every committed record",
          "[kraft]") {
  require_property(60, [] {
    ControllerBench bench;
    const auto min_isr = static_cast<std::size_t>(pick(1, 4));
    bench.create("t", brokers({1, 2, 3, 4}), static_cast<int>(min_isr));
    BrokerList complete = brokers({1, 2, 3, 4});
    for (int step = 0; step < 12; ++step) {
      const int id = pick(1, 5);
      const BrokerId broker{id};
      if (bench.fakes[id].beats && bench.state().leader != kNoBroker && pick(0, 2) == 0) {
        const BrokerList others = without(bench.state().isr, broker);
        BrokerList isr = others;
        if (others == bench.state().isr || broker == bench.state().leader) isr.push_back(broker);
        if (bench.propose(isr) == Error::kNone && contains(isr, broker)) complete.push_back(broker);
      } else if (bench.fakes[id].beats) {
        pick(0, 2) == 0 ? bench.stop(id) : bench.silence(id);
      } else {
        // After a kill it may have lost anything.
        if (bench.fakes[id].clean_epoch == kNoBrokerEpoch) complete = without(complete, broker);
        bench.start(id);
      }
      const LeaderAndIsr& state = bench.state();
      if (state.recovering) complete = state.isr;  // The log of an unclean winner is the new truth.
      for (const BrokerId each : state.isr) RC_ASSERT(contains(complete, each));
      for (const BrokerId each : state.elr) RC_ASSERT(contains(complete, each));
      if (state.isr.size() >= min_isr) complete = state.isr;  // A new record is committed.
    }
  });
}

}  // namespace
}  // namespace brokerlab::test
