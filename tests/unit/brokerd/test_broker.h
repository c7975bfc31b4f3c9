// The parts of broker 1 in a simulated world, and peers for which the test answers.
#pragma once
#include <deque>

#include "brokerd/server/mode.h"
#include "tests/unit/brokerd/log/bench.h"
#include "tests/unit/brokerd/support.h"

namespace brokerlab::test {

// It keeps each request that it receives until the test takes it.
class TestPeer {
 public:
  TestPeer(sim::World& world, BrokerId id)
      : info{.id = id,
             .endpoint = {actor_name(id), 9092},
             .listeners = {{kPlaintext, {actor_name(id), 9092}}}},
        host_(world, id, drive_) {
    static_cast<void>(server_.bind(info.listeners.front()));
    server_.serve([this](Bytes frame, Responder responder) {
      wire::Reader reader(std::move(frame), 0, false);
      const wire::RequestHeader header = wire::read_request_header(reader);
      received_.push_back({header, reader.rest(), responder});
      on_request(header.key);
    });
  }

  // The oldest request, which must be of this type.
  template <class Request>
  api::Call<Request> take() {
    REQUIRE(has_request());
    const Received oldest = received_.front();
    received_.pop_front();
    REQUIRE(oldest.header.key == Request::kApi.key);
    const auto request = wire::decode<Request>(
        wire::request_reader(Request::kApi, oldest.header.version, oldest.body));
    api::Call<Request> call(oldest.header, oldest.responder, host_.tap);
    call.request = request.value();
    return call;
  }
  [[nodiscard]] bool has_request() const { return !received_.empty(); }

  const BrokerInfo info;
  std::function<void(wire::ApiKey)> on_request = [](wire::ApiKey) {};

 private:
  struct Received {
    wire::RequestHeader header;
    Bytes body;
    Responder responder;
  };

  sim::Drive drive_;
  sim::Host host_;
  SocketServer server_{host_.platform(), Duration::zero()};
  std::deque<Received> received_;
};

// Its metadata cache lists brokers 1, 2 and 3, with 3 as the controller. Its control plane is not
// connected.
struct TestBroker {
  TestBroker() {
    context.control_plane = mode.control_plane.get();
    set_controller(3);
  }
  ~TestBroker() { host.loop.end(); }

  void set_controller(int id) {
    context.metadata.set_brokers(
        BrokerId{id},
        {{config.id, {config.id}}, {two.info.id, two.info}, {three.info.id, three.info}});
  }
  void wait(Duration span = 20ms) {
    host.loop.run([] {});  // This makes the loop notice the timers that the test has started.
    world.scheduler.run_for(span);
  }
  template <class Kind>
  [[nodiscard]] std::ptrdiff_t count_events() const {
    return std::ranges::count_if(world.journal.entries(), [](const JournalEntry& entry) {
      return entry.event.what.is<Kind>();
    });
  }

  sim::World world{1};
  TestPeer two{world, BrokerId{2}};
  TestPeer three{world, BrokerId{3}};
  sim::Drive drive;
  BrokerConfig config{.id = BrokerId{1},
                      .listeners = {.advertised = two.info.listeners, .inter_broker = kPlaintext}};
  sim::Host host{world, config.id, drive};
  BrokerContext context{host.platform(), config.id, Settings({}), BrokerEpoch{7}};
  Mode mode = choose_mode(context, config, std::nullopt);
};

// The same with a replica manager. The partition t-0 has the replicas 1, 2 and 3.
struct TestReplicas : TestBroker {
  TestReplicas() { logs.load(EventId::kNone); }

  static RoleChange role(int leader, int epoch, BrokerList isr = brokers({1, 2, 3})) {
    return {.partition = {"t", 0},
            .topic_id = {{1}},
            .state = {.leader = BrokerId{leader},
                      .leader_epoch = LeaderEpoch{epoch},
                      .isr = std::move(isr),
                      .replicas = brokers({1, 2, 3})}};
  }
  Error assume(const RoleChange& change) {
    const Error error = replicas.assume_roles({change}).at(0);
    wait();
    return error;
  }
  Partition& partition() {
    Partition* const found = replicas.find_replica({"t", 0}).partition;
    REQUIRE(found != nullptr);
    return *found;
  }
  Log& log() { return partition().log(); }

  LogManager logs{host.platform(), context.settings};
  ReplicaManager replicas{context, logs};
};

}  // namespace brokerlab::test
