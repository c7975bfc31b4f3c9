// MetadataImage::apply, and the records that go to the znodes and come back.
#include "brokerd/metadata/image.h"

#include "brokerd/controller/isr_change.h"
#include "brokerd/controller/leader_balance.h"
#include "brokerd/controller/producer_id_blocks.h"
#include "brokerd/controller/reassignment.h"
#include "brokerd/controller/topic_lifecycle.h"
#include "brokerd/events/controller.h"
#include "brokerd/wire/leader_and_isr.h"
#include "brokerd/wire/stop_replica.h"
#include "brokerd/wire/update_metadata.h"
#include "brokerd/zookeeper/read_image.h"
#include "brokerd/zookeeper/znodes.h"
#include "tests/unit/brokerd/test_broker.h"

namespace brokerlab::test {
namespace {

TEST_CASE("A record that does not fit changes nothing", "[brokerd][metadata]") {
  const Assignment one{brokers({1})};
  MetadataImage image;
  image.replay({TopicRecord{"t"}, PartitionRecord{{"t", 0}, one}, TopicRecord{"hidden"},
                PartitionRecord{{"hidden", 0}, one}, HideTopicRecord{"hidden"}});
  REQUIRE(image.partitions().size() == 1);
  const MetadataImage before = image;
  for (const MetadataRecord& record : MetadataRecords{
           TopicRecord{"t"}, TopicRecord{"hidden"}, PartitionRecord{{"t", 0}, one},
           PartitionRecord{{"t", 2}, one}, PartitionRecord{{"t", 1}},
           PartitionRecord{{"u", 0}, one}, AssignmentRecord{{"t", 0}},
           AssignmentRecord{{"t", -1}, one}, LeaderAndIsrRecord{{"t", 1}},
           LeaderAndIsrRecord{{"hidden", 0}}, HideTopicRecord{"hidden"}, RemoveTopicRecord{"t"},
           UnregisterBrokerRecord{BrokerId{1}}, ProducerIdsRecord{.last = INT64_MAX}}) {
    CAPTURE(record.index());
    CHECK(!image.apply(record));
    CHECK(image == before);
  }
}

// Broker 1 is a real controller on a simulated registry. One peer answers for all brokers.
struct StoringController : TestBroker {
  StoringController() {
    two.on_request = [this](wire::ApiKey key) {
      if (key == wire::ApiKey::kLeaderAndIsr) two.take<wire::LeaderAndIsrRequest>().reply();
      if (key == wire::ApiKey::kUpdateMetadata) two.take<wire::UpdateMetadataRequest>().reply();
      if (key == wire::ApiKey::kStopReplica) two.take<wire::StopReplicaRequest>().reply();
    };
    mode.control_plane->connect(
        {[this](const std::string&) { mode.control_plane->join(EventId::kNone); }, [] {}});
    wait();
  }

  void write(const shm::Op& op) {
    world.registry.apply({.ops = {op}});
    wait();
  }
  void decide(const ControllerRule& rule) {
    bool recorded = false;
    mode.control_plane->ask_controller(EventId::kNone, rule, [&](bool done) { recorded = done; });
    wait();
    REQUIRE(recorded);
  }
  MetadataImage live_image() {
    MetadataImage image;
    decide([&](Decision& decision) { image = decision.image; });
    return image;
  }
  [[nodiscard]] MetadataImage stored_image() const {
    return zookeeper::read_image(world.registry.tree());
  }
};

TEST_CASE("Settings are read as metadata, and damaged znodes are left out", "[brokerd][metadata]") {
  StoringController test;
  const Properties settings{{"retention.ms", "5"}};
  for (const char* entity : {"topics/t", "brokers/2", znode::kDefaultBrokerEntity}) {
    test.write(create_node(znode::config(entity), znode::encode_config(settings)));
  }
  test.write(create_node(znode::broker(BrokerId{2}), "{"));
  test.write(create_node(znode::topic("garbled"), "{"));
  test.write(create_node(znode::topic("empty"), znode::encode_topic({{}, {Assignment{}}})));
  test.write(create_node(znode::deletion_mark("unknown")));
  const MetadataImage image = test.stored_image();
  CHECK(image.topic_settings.at("t") == settings);
  CHECK(image.broker_settings.at(BrokerId{2}) == settings);
  CHECK(image.broker_settings.at(kNoBroker) == settings);
  CHECK(image.brokers.size() == 1);
  CHECK(image.topics.empty());
  CHECK(test.live_image().topics.empty());
}

BrokerList pick_replicas() {
  BrokerList replicas;
  for (int count = pick(1, 4); count > 0; --count) {
    const BrokerId id{pick(1, 5)};
    if (!contains(replicas, id)) replicas.push_back(id);
  }
  return replicas;
}

// The leader asks for an ISR of all online replicas. If it has that already, it asks to be alone.
void propose_an_isr(Decision& decision, const TopicPartition& id) {
  const PartitionImage* const partition = decision.image.find(id);
  if (partition == nullptr || !decision.cluster.is_online(partition->leader())) return;
  const LeaderAndIsr state = *partition->state;
  BrokerList isr = decision.cluster.online(partition->replicas());
  if (isr == state.isr) isr = {state.leader};
  static_cast<void>(change_isrs(
      decision, {state.leader,
                 decision.image.brokers.at(state.leader).epoch,
                 {{decision.image.topics.at(id.topic).id,
                   {{id.index, state.leader_epoch, isr, false, state.partition_epoch}}}}}));
}

void take_random_step(StoringController& test) {
  const TopicPartition id{pick(0, 2) == 0 ? "t" : "u", pick(0, 2)};
  const BrokerId broker{pick(2, 5)};
  const BrokerList replicas = pick_replicas();
  const int step = pick(0, 10);
  if (step < 2) {
    const bool is_registered = test.stored_image().brokers.contains(broker);
    const std::string payload =
        znode::encode_broker({broker, {}, test.two.info.endpoint, "r", test.two.info.listeners}, 0);
    return test.write(is_registered ? delete_node(znode::broker(broker))
                                    : create_node(znode::broker(broker), payload));
  }
  if (step == 2) return test.write(delete_node(znode::kController));  // It resigns, and recovers.
  if (!test.stored_image().is_name_taken(id.topic)) {
    test.mode.control_plane->create_topic({id.topic, {test.world.dice.uuid(), {{replicas}}}},
                                          EventId::kNone, [](const auto&) {});
    return test.wait();
  }
  test.decide([&](Decision& decision) {
    if (step == 3) static_cast<void>(grow_topic(decision, id.topic, 1, {replicas}));
    if (step == 4) hide_topics(decision, {id.topic});
    if (step == 5)
      static_cast<void>(reassign(decision, {.topics = {{id.topic, {{id.index, replicas}}}}}));
    if (step == 6)
      static_cast<void>(elect_on_request(decision, {.type = wire::ElectionType::kUnclean}));
    if (step == 7)
      static_cast<void>(allocate_producer_ids(decision, {test.config.id, test.context.epoch}));
    if (step > 7) propose_an_isr(decision, id);
  });
}

TEST_CASE("The image that a controller builds equals the one that is read from the znodes",
          "[brokerd][metadata]") {
  std::ptrdiff_t recoveries = 0;
  std::ptrdiff_t moves = 0;
  std::ptrdiff_t deletions = 0;
  require_property(25, [&] {
    StoringController test;
    for (int step = 0; step < 40; ++step) {
      take_random_step(test);
      test.wait(100ms);
      RC_ASSERT((test.live_image() == test.stored_image()));
    }
    recoveries += test.count_events<event::ControllerResigned>();
    moves += test.count_events<event::ReassignmentFinished>();
    deletions += test.count_events<event::TopicDeleted>();
  });
  CHECK(recoveries > 0);
  CHECK(moves > 0);
  CHECK(deletions > 0);
}

}  // namespace
}  // namespace brokerlab::test
