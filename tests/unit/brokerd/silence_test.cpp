// Which event the lab names when a node in KRaft mode times out.
#include "brokerd/io/common/silence.h"

#include <catch2/catch.hpp>

#include "brokerd/events/controller.h"
#include "brokerd/events/ctl.h"
#include "lab/backends/sim/journal.h"

namespace brokerlab {
namespace {

struct SilentLab {
  static constexpr BrokerId kBroker{1};
  static constexpr BrokerId kActive{101};
  static constexpr BrokerId kStandby{102};

  EventId happen(EventDetails what, BrokerId node) {
    return journal.record("ctl", {.what = std::move(what), .broker = node});
  }
  EventId cause(BrokerId self, BrokerId from, BrokerId to) const {
    return io::cause_of_silence(journal.silences, faults, {{101, 102}}, self, from, to);
  }
  EventId cause_of_expiry() const { return cause(kActive, kBroker, kActive); }

  sim::Scheduler scheduler;
  sim::WorldJournal journal{scheduler};
  shm::FaultTable faults;
};

TEST_CASE_METHOD(SilentLab, "A kill explains a session's end until the broker registers again",
                 "[silence]") {
  CHECK(cause_of_expiry() == EventId::kNone);
  const EventId kill = happen(event::Kill{}, kBroker);
  happen(event::Powercut{}, kBroker);
  CHECK(cause_of_expiry() == kill);
  happen(event::BrokerStarting{}, kBroker);
  CHECK(cause_of_expiry() == kill);
  happen(event::BrokerJoined{}, kBroker);
  CHECK(cause_of_expiry() == EventId::kNone);
}

TEST_CASE_METHOD(SilentLab, "A controller is silent until it is resumed or started", "[silence]") {
  const EventId pause = happen(event::Pause{}, kActive);
  CHECK(cause(kStandby, kStandby, kActive) == pause);
  happen(event::Resume{}, kActive);
  CHECK(cause(kStandby, kStandby, kActive) == EventId::kNone);

  const EventId kill = happen(event::Kill{}, kStandby);
  CHECK(cause(kActive, kStandby, kActive) == kill);
  happen(event::BrokerStarting{}, kStandby);
  CHECK(cause(kActive, kStandby, kActive) == EventId::kNone);
}

TEST_CASE_METHOD(SilentLab, "The first obstacle is named, and slowness only if it is alone",
                 "[silence]") {
  const EventId slow = happen(event::Slow{}, kBroker);
  faults.faults.push_back({.kind = shm::Fault::Kind::kSlow, .subject = 1, .cause = slow});
  faults.faults.push_back({.subject = 1, .target = shm::kPeers, .cause = slow});
  CHECK(cause_of_expiry() == slow);
  const EventId isolation = happen(event::Isolate{}, kBroker);
  faults.isolate(1, isolation);
  const EventId kill = happen(event::Kill{}, kBroker);
  CHECK(cause_of_expiry() == isolation);
  faults = {};
  CHECK(cause_of_expiry() == kill);
}

}  // namespace
}  // namespace brokerlab
