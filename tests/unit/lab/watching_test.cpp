// What the lab concludes from a snapshot and from the journals.
#include "brokerd/events/broker.h"
#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/pending.h"
#include "lab/cluster/timeline.h"
#include "tests/catch.h"
#include "tests/unit/lab/support.h"

namespace brokerlab::lab {
namespace {

JournalEntry entry_of(std::uint64_t id, std::string actor, EventDetails what, std::uint64_t cause) {
  return {EventId{id},
          {},
          std::move(actor),
          {.what = std::move(what), .cause = EventId{cause}, .broker = BrokerId{2}}};
}

}  // namespace

TEST_CASE("A dead broker's session is pending, except in an outage", "[lab]") {
  Snapshot cluster = resting_cluster();
  CHECK_FALSE(pending_change(cluster));
  cluster.brokers[1].state = ProcessState::kStopped;
  CHECK(pending_change(cluster) == "broker 2's session to end");
  cluster.faults.outage = true;
  CHECK_FALSE(pending_change(cluster));
}

TEST_CASE("An ISR change is pending only if the links allow it", "[lab]") {
  Snapshot cluster = resting_cluster();
  cluster.faults.faults = {{.subject = 2, .target = 1}};
  CHECK_FALSE(pending_change(cluster));  // A follower that lacks nothing is never dropped.

  cluster.brokers[0].view->replicas[0].log_end = Offset{11};
  CHECK(pending_change(cluster) == "broker 2 to fall out of the ISR of t-0");

  cluster.topics["t"].partitions[0].state->isr = ids({1, 3});
  CHECK_FALSE(pending_change(cluster));
  cluster.faults = {};
  CHECK(pending_change(cluster) == "broker 2 to join the ISR of t-0");

  cluster.faults.faults = {{.subject = 1, .target = 3}};  // The leader cannot ask the controller.
  CHECK_FALSE(pending_change(cluster));
}

TEST_CASE("The story of a failure follows causes and leaves out the rest", "[lab]") {
  const Timeline timeline = {entry_of(1, "ctl", event::Kill{}, 0),
                             entry_of(2, "broker-1", event::Warning{}, 0),
                             entry_of(3, "registry", event::SessionExpired{}, 1),
                             entry_of(4, "broker-3", event::LeaderElected{}, 3),
                             entry_of(5, "broker-1", event::Warning{}, 4)};
  std::vector<std::uint64_t> shown;
  for (const JournalEntry& entry : events_behind(timeline, [](const JournalEntry& each) {
         return each.event.what.is<event::LeaderElected>();
       })) {
    shown.push_back(raw(entry.id));
  }
  CHECK(shown == std::vector<std::uint64_t>{1, 3, 4});
}

TEST_CASE("Only an unexplained expiry of a process that still runs is starvation", "[lab]") {
  Snapshot cluster = resting_cluster();
  const JournalEntry expiry = entry_of(2, "registry", event::SessionExpired{}, 0);
  CHECK(starvation_warnings({expiry}, cluster).size() == 1);
  CHECK(
      starvation_warnings({entry_of(2, "registry", event::SessionExpired{}, 1)}, cluster).empty());
  CHECK(starvation_warnings({expiry, entry_of(3, "ctl", event::Start{}, 0)}, cluster).empty());
  cluster.brokers[1].state = ProcessState::kStopped;
  CHECK(starvation_warnings({expiry}, cluster).empty());
}

}  // namespace brokerlab::lab
