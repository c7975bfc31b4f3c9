// Random faults against Kafka's promises, and proof that the checks can fail.
#include "lab/sim/trial.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "brokerd/log/records.h"
#include "brokerd/wire/produce.h"
#include "lab/sim/checker.h"
#include "tests/catch.h"
#include "tests/unit/brokerd/support.h"

namespace brokerlab::sim {
namespace {

std::string story_of(const TrialReport& report) {
  std::string story;
  for (const JournalEntry& entry : report.journal) {
    story += fmt::format("{:8.3f} {:9} {}\n", in_seconds(entry.time.time_since_epoch()),
                         entry.actor, entry.event.text);
  }
  return story + report.violation.value_or("");
}

void require_sound(const TrialReport& report, std::uint64_t seed) {
  if (report.violation) FAIL(story_of(report) << "\nThat was seed " << seed << '.');
}

TEST_CASE("Under random faults the brokers keep Kafka's promises", "[sim]") {
  std::set<std::string> kinds;
  std::int64_t acknowledged = 0;
  for (std::uint64_t seed = 1; seed <= 25; ++seed) {
    const TrialReport report = run_trial({seed});
    require_sound(report, seed);
    for (const JournalEntry& entry : report.journal) kinds.insert(entry.event.kind);
    acknowledged += report.acknowledged;
  }
  // A run that met none of these would prove little.
  CHECK(acknowledged > 500);
  for (const char* kind : {"log-truncated", "log-recovered", "isr-shrunk", "isr-change-refused",
                           "partition-offline", "session-lost", "controller-resigned",
                           "follower-fenced", "reassignment-finished", "broker-halted"}) {
    CAPTURE(kind);
    CHECK(kinds.contains(kind));
  }
}

TEST_CASE("Seeds that reach rare paths keep Kafka's promises", "[sim]") {
  // A disk fails in a truncation; logs part below the leader's start; a log that was started
  // afresh comes to lead.
  for (const std::uint64_t seed : {1083, 2196, 3291, 3338, 4248, 5684, 6894, 7867, 10153})
    require_sound(run_trial({seed}), seed);
}

TEST_CASE("A seed's faults replay exactly", "[sim]") {
  CHECK(story_of(run_trial({3})) == story_of(run_trial({3})));
}

// BROKERLAB_TEST_SEED=5000 build/bin/unit-tests '[search]'
TEST_CASE("A thousand more seeds keep Kafka's promises", "[.search]") {
  const char* chosen = std::getenv("BROKERLAB_TEST_SEED");
  const std::uint64_t first = chosen == nullptr ? 1 : std::stoull(chosen);
  for (std::uint64_t seed = first; seed < first + 1000; ++seed)
    require_sound(run_trial({seed}), seed);
}

TEST_CASE("The search finds the losses that unsafe settings allow", "[sim]") {
  for (const char* unsafe :
       {"unclean.leader.election.enable", "lab.history.truncate.to.high.watermark"}) {
    CAPTURE(unsafe);
    TrialPlan plan{.seed = 1, .settings = {{unsafe, "true"}}};
    std::optional<std::string> violation;
    for (; !violation && plan.seed <= 200; ++plan.seed) violation = run_trial(plan).violation;
    CHECK(violation.value_or("").find("ommitted") != std::string::npos);
  }
}

TEST_CASE("The checker objects to each kind of broken promise", "[sim]") {
  World world(1);
  Cluster cluster(world, 3);
  const TopicPartition partition{"t", 0};
  REQUIRE(cluster.create_topic("t", {test::brokers({1, 2, 3})}));
  const ModelProducer producer(cluster, partition, "p", wire::kAcksAll);
  const ModelConsumer consumer(cluster, partition);
  world.scheduler.run_for(std::chrono::seconds{1});
  Checker checker(cluster);
  const auto objection = [&]() -> std::string {
    try {
      checker.check_journal();
      checker.check_records(partition, producer, consumer);
    } catch (const Violation& violation) {
      return violation.what();
    }
    return "";
  };
  REQUIRE(objection().empty());

  std::string& log = cluster.drive(BrokerId{2}).files.at("t-0/00000000000000000000.log")->bytes;
  const Bytes first_again = build_batch({}, {{.value = "p 0"}});
  std::string expected;
  SECTION("two leaders") {
    world.chronicle.record(
        "broker-3",
        {.kind = "became-leader", .partition = partition, .facts = {{"leader_epoch", 0}}});
    expected = "broker-1 and broker-3 were both leader of t-0 in epoch 0";
  }
  SECTION("two controllers") {
    world.chronicle.record("broker-9",
                           {.kind = "controller-elected", .facts = {{"controller_epoch", 1}}});
    expected = "were both controller in epoch 1";
  }
  SECTION("a member of the ISR has lost its records") {
    log.clear();
    expected = "Broker 2 is in the ISR of t-0, but lacks 'p 0'";
  }
  SECTION("replicas differ") {
    log = build_batch({}, {{.value = "other"}}).view();
    expected = "broker-2 has 'other' there";
  }
  SECTION("a record is there twice") {
    REQUIRE(cluster
                .ask(BrokerId{1}, wire::ProduceRequest{.timeout_ms = 1000,
                                                       .topics = {{"t", {{0, first_again}}}}})
                .has_value());
    expected = "t-0 has 'p 0' at";
  }
  const std::string objected = objection();
  CAPTURE(objected);
  CHECK(objected.find(expected) != std::string::npos);
}

}  // namespace
}  // namespace brokerlab::sim
