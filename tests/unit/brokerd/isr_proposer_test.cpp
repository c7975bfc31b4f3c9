// A leader's ISR proposals on their way to the controller, which is broker 3 at first.
#include "brokerd/replication/isr_proposer.h"

#include "tests/unit/brokerd/test_broker.h"

namespace brokerlab::test {
namespace {

using AlterCall = api::Call<wire::AlterPartitionRequest>;

struct TestProposer : TestBroker {
  void propose(int index, const BrokerList& isr, int leader_epoch = 0) {
    proposer.propose({{"t", index}, {}, LeaderEpoch{leader_epoch}, PartitionEpoch{0}, isr});
  }
  AlterCall request_at(TestPeer& controller) {
    wait();
    return controller.take<wire::AlterPartitionRequest>();
  }
  // Every partition of the request gets the same error.
  void answer(AlterCall& call, Error error) {
    auto& results = call.response.topics.emplace_back().partitions;
    for (const auto& asked : call.request.topics.at(0).partitions) {
      results.push_back({asked.index, error});
    }
    call.reply();
    wait();
  }

  std::vector<Error> answers;
  IsrProposer proposer{context, [this](const IsrProposal&, const IsrProposer::Answer& answer) {
                         answers.push_back(answer.error);
                       }};
};

TEST_CASE("Proposals travel together, in one request at a time", "[brokerd][replication]") {
  TestProposer test;
  test.propose(0, brokers({1}));
  test.propose(1, brokers({1, 2}));
  AlterCall first = test.request_at(test.three);
  CHECK(first.request.broker_epoch == BrokerEpoch{7});
  CHECK(first.request.topics.at(0).partitions.at(1).isr == brokers({1, 2}));

  test.propose(2, brokers({1}));
  test.wait();
  CHECK(!test.three.has_request());
  test.answer(first, Error::kNone);
  CHECK(test.answers == std::vector{Error::kNone, Error::kNone});
  CHECK(test.request_at(test.three).request.topics.at(0).partitions.at(0).index == 2);
}

TEST_CASE("A proposal is sent again until a controller answers it", "[brokerd][replication]") {
  TestProposer test;
  test.propose(0, brokers({1}));
  AlterCall first = test.request_at(test.three);
  TestPeer* controller = &test.three;
  SECTION("the connection ends") { first.responder.hang_up("the test wants it."); }
  SECTION("no answer comes") {
    test.wait(test.context.settings.milliseconds("request.timeout.ms"));
  }
  SECTION("the whole request is refused") { first.reply({.error = Error::kStaleBrokerEpoch}); }
  SECTION("the receiver is not the controller") { test.answer(first, Error::kNotController); }
  SECTION("another broker becomes the controller") {
    test.set_controller(2);
    test.proposer.follow_controller();
    controller = &test.two;
  }
  AlterCall second = test.request_at(*controller);
  CHECK(test.answers.empty());
  test.answer(second, Error::kFencedLeaderEpoch);
  CHECK(test.answers == std::vector{Error::kFencedLeaderEpoch});
  CHECK(!controller->has_request());
}

TEST_CASE("A proposal waits until a controller is known", "[brokerd][replication]") {
  TestProposer test;
  test.set_controller(-1);
  test.propose(0, brokers({1}));
  test.wait(1s);
  CHECK(!test.three.has_request());
  test.set_controller(3);
  test.wait(1s);
  CHECK(test.three.has_request());
}

TEST_CASE("A proposal that is sent again does not replace a newer one", "[brokerd][replication]") {
  TestProposer test;
  test.propose(0, brokers({1}), 4);
  AlterCall first = test.request_at(test.three);
  test.propose(0, brokers({1, 2}), 5);
  test.answer(first, Error::kNotController);
  const auto sent = test.request_at(test.three).request.topics.at(0).partitions;
  REQUIRE(sent.size() == 1);
  CHECK(sent[0].leader_epoch == LeaderEpoch{5});
}

}  // namespace
}  // namespace brokerlab::test
