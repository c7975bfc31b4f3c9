// One KRaft controller on a log whose commits the test decides, with brokers for which the test
// speaks.
#pragma once
#include <deque>

#include "brokerd/kraft/controller/broker_requests.h"
#include "brokerd/kraft/controller/membership.h"
#include "brokerd/kraft/controller/quorum_controller.h"
#include "brokerd/kraft/controller/topics.h"
#include "lab/backends/sim/world.h"
#include "tests/unit/brokerd/support.h"
#include "tests/unit/property.h"

namespace brokerlab::test {

class ScriptedLog : public raft::ReplicatedLog {
 public:
  void add_listener(raft::LogListener& listener) override { listeners_.push_back(&listener); }
  [[nodiscard]] BrokerId leader() const override { return leader_; }
  [[nodiscard]] Offset end() const override { return end_; }
  void append(const std::vector<std::string>& values) override {
    uncommitted.push_back({end_, end_ + std::ssize(values), values});
    end_ = uncommitted.back().end;
  }
  [[nodiscard]] bool is_snapshot_due() const override { return true; }
  void write_snapshot(const raft::Snapshot& written) override { snapshot = written; }

  void set_leader(BrokerId leader) {
    leader_ = leader;
    epoch_ = after(epoch_);
    for (auto* listener : listeners_) listener->on_leader_change(leader, epoch_, EventId::kNone);
  }
  void commit() {
    for (const raft::Batch& batch : std::exchange(uncommitted, {})) {
      committed.push_back(batch);
      for (auto* listener : listeners_) listener->on_commit(batch);
    }
    for (auto* listener : listeners_) listener->on_commits_end();
  }
  void truncate() {
    end_ = uncommitted.front().base;
    uncommitted.clear();
  }

  std::vector<raft::Batch> committed;
  std::vector<raft::Batch> uncommitted;
  raft::Snapshot snapshot;

 private:
  std::vector<raft::LogListener*> listeners_;
  BrokerId leader_ = kNoBroker;
  ControllerEpoch epoch_{0};
  Offset end_{0};
};

// Brokers 1 to 4 are unfenced. Sessions last 6 s.
struct ControllerBench {
  struct FakeBroker {
    Uuid directory;
    BrokerEpoch epoch = kNoBrokerEpoch;
    BrokerEpoch clean_epoch = kNoBrokerEpoch;
    bool beats = false;
  };

  ControllerBench() {
    log.set_leader(kController);
    for (const int id : {1, 2, 3, 4}) {
      wipe(id);
      start(id);
    }
  }
  ~ControllerBench() { host.loop.end(); }

  // Runs a rule, commits its records, and returns its answer.
  template <class Request>
  typename Request::Response ask(typename Request::Response (*rule)(kraft::ControllerResult&,
                                                                    const Request&),
                                 const Request& request) {
    typename Request::Response response;
    decide([&](kraft::ControllerResult& result) { response = rule(result, request); });
    return response;
  }
  void decide(const kraft::QuorumRule& rule) {
    controller.decide(EventId::kNone, rule);
    log.commit();
  }

  wire::CreateTopicsResponse::Topic create(const std::string& name, const BrokerList& replicas,
                                           int min_isr = 2) {
    const wire::CreateTopicsRequest::Topic topic{
        .name = name,
        .assignments = {{0, replicas}},
        .configs = {{"min.insync.replicas", std::to_string(min_isr)}}};
    return ask(kraft::create_topics, {.topics = {topic}}).topics.at(0);
  }

  Error register_as(int id) {
    FakeBroker& broker = fakes[id];
    const auto response = ask(kraft::register_broker, {.broker = BrokerId{id},
                                                       .cluster_id = "c",
                                                       .incarnation = world.dice.uuid(),
                                                       .listeners = {{"PLAINTEXT", "host", 9092}},
                                                       .directories = {broker.directory},
                                                       .previous_epoch = broker.clean_epoch});
    if (response.error != Error::kNone) return response.error;
    broker = {broker.directory, response.broker_epoch};
    return Error::kNone;
  }
  wire::BrokerHeartbeatResponse beat(int id, bool wants_shut_down = false) {
    return ask(kraft::take_heartbeat, {.broker = BrokerId{id},
                                       .broker_epoch = fakes[id].epoch,
                                       .metadata_offset = log.end() + -1,
                                       .wants_shut_down = wants_shut_down});
  }
  void name_directory(int id) {
    wire::AssignReplicasToDirsRequest request{
        BrokerId{id}, fakes[id].epoch, {{fakes[id].directory}}};
    for (const auto& [name, topic] : image().metadata().topics) {
      request.directories[0].topics.push_back({topic.id, {{0}}});
    }
    ask(kraft::assign_directories, request);
  }

  void start(int id) {
    REQUIRE(register_as(id) == Error::kNone);
    name_directory(id);
    wake(id);
  }
  void wake(int id) {
    fakes[id].beats = true;
    REQUIRE_FALSE(beat(id).is_fenced);
  }
  // A kill and a pause look alike, until the broker registers again.
  void silence(int id) {
    fakes[id].beats = false;
    wait(7);
  }
  void stop(int id) {
    fakes[id].beats = false;
    while (!beat(id, true).should_shut_down) wait(1);
    fakes[id].clean_epoch = fakes[id].epoch;
    wait(7);
  }
  void wipe(int id) { fakes[id] = {world.dice.uuid()}; }
  void wait(int seconds) {
    for (int i = 0; i < seconds; ++i) {
      host.loop.run([] {});
      world.scheduler.run_for(1s);
      log.commit();
      for (const auto& [id, broker] : fakes) {
        if (broker.beats) beat(id);
      }
    }
  }

  Error propose(const BrokerList& isr) {
    const int leader = raw(state().leader);
    const wire::AlterPartitionRequest::Partition proposal{0, state().leader_epoch, isr, false,
                                                          state().partition_epoch};
    return propose(leader, proposal);
  }
  Error propose(int id, const wire::AlterPartitionRequest::Partition& proposal) {
    const Uuid topic = image().metadata().topics.at("t").id;
    return ask(kraft::alter_partitions, {BrokerId{id}, fakes[id].epoch, {{topic, {proposal}}}})
        .topics.at(0)
        .partitions.at(0)
        .error;
  }

  [[nodiscard]] const kraft::ClusterImage& image() const { return loader.image(); }
  [[nodiscard]] const PartitionImage& partition() const {
    return *image().metadata().find({"t", 0});
  }
  [[nodiscard]] const LeaderAndIsr& state() const { return partition().state.value(); }
  // "leader / ISR / ELR / last known leader"
  [[nodiscard]] std::string summary() const {
    return (state().leader == kNoBroker ? "none" : std::to_string(raw(state().leader))) + " / " +
           to_string(state().isr) + " / " + to_string(state().elr) + " / " +
           to_string(state().last_known_elr);
  }
  [[nodiscard]] std::vector<std::string> event_kinds_since(EventId last) const {
    std::vector<std::string> kinds;
    for (const JournalEntry& entry : world.journal.entries()) {
      if (entry.id > last) kinds.push_back(entry.event.what.kind_name());
    }
    return kinds;
  }

  static constexpr BrokerId kController{101};
  sim::World world{1};
  sim::Drive drive;
  sim::Host host{world, kController, drive};
  Settings settings{{{"process.roles", "controller"}, {"broker.session.timeout.ms", "6000"}}};
  ScriptedLog log;
  kraft::MetadataLoader loader{log,
                               [](const std::string& reason, EventId /*cause*/) { FAIL(reason); }};
  kraft::QuorumController controller{{kController, "c", settings, host.platform()}, log, loader};
  std::map<int, FakeBroker> fakes;
};

}  // namespace brokerlab::test
