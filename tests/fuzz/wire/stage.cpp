#include "tests/fuzz/wire/stage.h"

#include <fmt/core.h>

#include "brokerd/log/meta_properties.h"
#include "brokerd/wire/create_topics.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

constexpr Milliseconds kReplyWaitMax{100};

Endpoint endpoint_of(BrokerId id) { return {actor_name(id), Stage::kBrokerPort}; }

// Its timers are so short that a scene has elections and snapshots.
BrokerConfig kraft_config_of(BrokerId id, const BrokerList& voters) {
  std::string listed;
  for (const BrokerId voter : voters)
    listed += fmt::format("{}{}@{}:{}", listed.empty() ? "" : ",", voter, actor_name(voter),
                          Stage::kControllerPort);
  return parse_broker_config(
      {{"node.id", std::to_string(raw(id))},
       {"process.roles", "broker,controller"},
       {"controller.listener.names", "CONTROLLER"},
       {"controller.quorum.voters", listed},
       {"listeners", fmt::format("PLAINTEXT://{},CONTROLLER://{}:{}", to_string(endpoint_of(id)),
                                 actor_name(id), Stage::kControllerPort)},
       {"log.dirs", "data"},
       {"lab.folder", "memory"},
       {"lab.quorum.first.leader", "1"},
       {"broker.heartbeat.interval.ms", "20"},
       {"broker.session.timeout.ms", "100"},
       {"metadata.log.max.record.bytes.between.snapshots", "500"},
       {"metadata.max.retention.bytes", "1"},
       {"replica.lag.time.max.ms", "100"},
       {"replica.fetch.wait.max.ms", "50"},
       {"group.initial.rebalance.delay.ms", "0"},
       {"offsets.topic.num.partitions", "1"},
       {"offsets.topic.replication.factor", "1"}});
}

BrokerConfig config_of(BrokerId id) {
  return parse_broker_config({{"broker.id", std::to_string(raw(id))},
                              {"listeners", "PLAINTEXT://" + to_string(endpoint_of(id))},
                              {"log.dirs", "data"},
                              {"zookeeper.connect", "memory"},
                              {"log.segment.bytes", "200"},
                              {"replica.lag.time.max.ms", "100"},
                              {"replica.fetch.wait.max.ms", "50"},
                              {"group.initial.rebalance.delay.ms", "0"},
                              {"group.min.session.timeout.ms", "1"},
                              {"offsets.topic.num.partitions", "1"},
                              {"offsets.topic.replication.factor", "1"}});
}

class TappedConnection : public Connection {
 public:
  TappedConnection(std::unique_ptr<Connection> inner, const Stage::Tamperer& tamperer,
                   const Stage::RequestWatcher& watcher)
      : inner_(std::move(inner)), tamperer_(tamperer), watcher_(watcher) {}

  void send_and_tell(wire::Frame frame, OnLeaving on_leaving) override {
    wire::Reader reader(sim::as_received(frame), 0, false);
    if (watcher_) watcher_(reader.rest());
    asked_ = wire::read_request_header(reader);
    inner_->send_and_tell(std::move(frame), std::move(on_leaving));
  }
  void receive(Receiver receiver) override {
    inner_->receive([this, receiver = std::move(receiver)](std::optional<Bytes> reply) {
      receiver(reply && tamperer_ ? tamperer_(asked_, *reply) : reply);
    });
  }
  [[nodiscard]] Endpoint peer() const override { return inner_->peer(); }

 private:
  std::unique_ptr<Connection> inner_;
  const Stage::Tamperer& tamperer_;
  const Stage::RequestWatcher& watcher_;
  wire::RequestHeader asked_;
};

}  // namespace

// It is its own broker's network.
struct Stage::Member : Network {
  Member(Stage& stage, BrokerId id)
      : tamperer(stage.tamperer_),
        watcher(stage.watcher_),
        host(stage.world_, id, stage.drives_[id]),
        broker({host.loop, *this, host.disk, host.registry, host.world.dice, host.journal, host.tap,
                host},
               stage.voters_.empty() ? config_of(id) : kraft_config_of(id, stage.voters_)) {}
  ~Member() override { host.loop.end(); }

  std::optional<std::string> listen(const Endpoint& at, Acceptor acceptor) override {
    return host.network.listen(at, std::move(acceptor));
  }
  void stop_listening() override { host.network.stop_listening(); }
  std::unique_ptr<Connection> connect(BrokerId peer, const Endpoint& at) override {
    return std::make_unique<TappedConnection>(host.network.connect(peer, at), tamperer, watcher);
  }

  const Tamperer& tamperer;
  const RequestWatcher& watcher;
  sim::Host host;
  Node broker;
};

Stage::Stage(int brokers, Tamperer tamperer, ClusterMode mode, RequestWatcher watcher)
    : tamperer_(std::move(tamperer)), watcher_(std::move(watcher)) {
  for (int id = 1; id <= brokers && mode == ClusterMode::kKraft; ++id) {
    const BrokerId voter = voters_.emplace_back(BrokerId{id});
    const std::string meta = format_meta_properties({voter, "cluster", world_.dice.uuid()});
    drives_[voter].files[kMetaPropertiesFile] =
        std::make_shared<sim::Drive::Contents>(sim::Drive::Contents{meta, meta.size()});
  }
  BrokerList replicas;
  for (int id = 1; id <= brokers; ++id) {
    start(replicas.emplace_back(BrokerId{id}));
    wait(kReplyWaitMax);
  }
  const auto created =
      ask(wire::CreateTopicsRequest{.topics = {{.name = "t", .assignments = {{0, replicas}}}}});
  if (created && !created->topics.empty()) topic_id_ = created->topics.at(0).id;
  wait(kReplyWaitMax / 5);
}

Stage::~Stage() = default;

void Stage::start(BrokerId id) {
  members_.erase(id);
  Member& member = *(members_[id] = std::make_unique<Member>(*this, id));
  member.host.loop.run([&] { member.broker.start(EventId::kNone); });
}

void Stage::stop(BrokerId id) {
  Member& member = *members_.at(id);
  member.host.loop.run([&] { member.broker.shut_down(EventId::kNone); });
}

std::optional<Bytes> Stage::send(std::string_view request, std::int32_t port) {
  const auto connection = client_.network.connect(BrokerId{1}, {actor_name(BrokerId{1}), port});
  connection->send({Bytes::copy_of("size"), Bytes::copy_of(request)});  // The network ignores it.
  std::optional<Bytes> reply;
  bool has_ended = false;
  connection->receive([&](std::optional<Bytes> frame) {
    reply = std::move(frame);
    has_ended = true;
  });
  static_cast<void>(world_.scheduler.run_until([&] { return has_ended; }, kReplyWaitMax));
  return reply;
}

void Stage::require_sound_logs() const {
  for (const auto& [id, member] : members_) {
    require(!member->host.disk.failure(), "no message makes a disk fail");
    if (member->host.loop.has_ended()) continue;
    for (const ReplicaView& log : member->broker.view().replicas) {
      require(log.log_start <= log.high_watermark && log.high_watermark <= log.log_end,
              "the high watermark is within the log");
    }
    for (const auto& [path, file] : drives_.at(id).files) {
      std::string_view rest = file->bytes;
      while (const auto header = parse_intact_batch(rest)) rest.remove_prefix(header->size);
      require(rest.empty() || !path.ends_with(".log"), "only intact batches are stored");
    }
  }
}

}  // namespace brokerlab::fuzz
