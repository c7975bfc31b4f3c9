// The server.properties and the meta.properties of a node in KRaft mode.
#include "brokerd/config/broker_config.h"
#include "brokerd/config/settings.h"
#include "brokerd/log/meta_properties.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

// Later lines replace those of a combined node.
BrokerConfig kraft_config_with(const std::string& lines) {
  return parse_broker_config(parse_properties(
      "process.roles=broker,controller\nnode.id=1\nlog.dirs=logs\nlab.folder=lab\n"
      "controller.quorum.voters=1@localhost:9093,2@localhost:9193\n"
      "controller.listener.names=CONTROLLER\nlisteners=PLAINTEXT://:9092,CONTROLLER://:9093\n" +
      lines));
}

TEST_CASE("A KRaft node's listeners are sorted by its roles", "[brokerd][config]") {
  const BrokerConfig both = kraft_config_with("");
  CHECK(both.warnings.empty());
  CHECK((both.quorum->is_broker && both.quorum->is_controller));
  CHECK(both.listeners.bound == ListenerAddresses{{"PLAINTEXT", {"127.0.0.1", 9092}}});
  CHECK(both.listeners.advertised == both.listeners.bound);
  CHECK(both.quorum->bound == ListenerAddresses{{"CONTROLLER", {"127.0.0.1", 9093}}});

  const BrokerConfig controller =
      kraft_config_with("process.roles=controller\nlisteners=CONTROLLER://:9093");
  CHECK(controller.listeners.bound.empty());
  CHECK(controller.inter_broker_endpoint() == Endpoint{"localhost", 9093});

  const BrokerConfig broker =
      kraft_config_with("process.roles=broker\nnode.id=3\nlisteners=PLAINTEXT://:9092");
  CHECK(broker.quorum->bound.empty());
  CHECK(broker.listeners.control_plane == "CONTROLLER");
}

TEST_CASE("A controller that names only itself is the only voter", "[brokerd][config]") {
  const BrokerConfig config = kraft_config_with(
      "controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=localhost:9093");
  CHECK(config.quorum->voters == std::map<BrokerId, Endpoint>{{BrokerId{1}, {"localhost", 9093}}});
}

TEST_CASE("A bad KRaft file is refused, with the cause", "[brokerd][config]") {
  const std::pair<std::string, std::string> rows[] = {
      {"process.roles=brokr", "one or more of broker,controller"},
      {"process.roles=broker,broker", "must be broker, controller, or broker,controller"},
      {"node.id=-1", "from 0"},
      {"broker.id=2", "must be equal"},
      {"node.id=3", "must be in controller.quorum.voters"},
      {"process.roles=broker", "only a broker. Give it another id"},
      {"process.roles=broker\nnode.id=3", "must have no name of controller.listener.names"},
      {"process.roles=controller", "only a controller"},
      {"controller.listener.names=", "controller.listener.names is not set"},
      {"listeners=PLAINTEXT://:9092", "as in CONTROLLER://:9093"},
      {"inter.broker.listener.name=CONTROLLER", "must not be one of"},
      {"listener.security.protocol.map=PLAINTEXT:PLAINTEXT", "must be PLAINTEXT in"},
      {"controller.listener.names=CONTROLER", "(CONTROLER) must also be in listeners"},
      {"controller.quorum.voters=", "controller.quorum.voters is not set"},
      {"controller.quorum.voters=1@a:1,1@b:1", "an id of its own"},
      {"controller.quorum.voters=1@a:70000", "a port from 1 to 65535"},
      {"controller.quorum.voters=\ncontroller.quorum.bootstrap.servers=localhost:9193",
       "only static quorums"},
      {"lab.quorum.first.leader=3", "not in controller.quorum.voters"},
      {"log.segment.bytes=1000", "from 1048576"},
  };
  for (const auto& [lines, cause] : rows) {
    const std::string& given = lines;
    const std::string refusal = refusal_of([&] { static_cast<void>(kraft_config_with(given)); });
    CAPTURE(lines, refusal);
    CHECK(mentions(refusal, cause));
  }
}

TEST_CASE("KRaft mode has the keys and the defaults of Kafka 4.4", "[brokerd][config]") {
  const BrokerConfig config = kraft_config_with("zookeeper.session.timeout.ms=500");
  REQUIRE(config.warnings.size() == 1);
  CHECK(mentions(config.warnings[0], "broker.session.timeout.ms replaced it"));
  Settings settings(config.properties);
  CHECK(settings.number("broker.session.timeout.ms") == 9000);
  CHECK(settings.topic("t").timestamp_ahead_max_ms == 3'600'000);
  CHECK(Settings({}).topic("t").timestamp_ahead_max_ms == INT64_MAX);

  CHECK(mentions(check_topic_setting("segment.bytes", "1000", ClusterMode::kKraft).value_or(""),
                 "set internal.segment.bytes"));
  settings.set_topic_overrides("t", {{"internal.segment.bytes", "1000"}});
  CHECK(settings.topic("t").segment_bytes == 1000);
  CHECK(check_topic_setting("internal.segment.bytes", "1000"));
  CHECK(check_topic_setting("message.format.version", "3.0", ClusterMode::kKraft));
}

TEST_CASE("A log folder belongs to one node in one mode", "[brokerd][config]") {
  const MetaProperties old{BrokerId{1}, "cluster"};
  const std::string formatted = format_meta_properties({BrokerId{1}, "cluster", Uuid{{7}}});
  CHECK(parse_meta_properties(formatted)->directory == Uuid{{7}});
  CHECK_FALSE(check_kraft_meta_properties(formatted, BrokerId{1}));
  CHECK(mentions(check_kraft_meta_properties(formatted, BrokerId{2}).value_or(""), "to node 1"));
  CHECK(mentions(check_meta_properties(formatted, old).value_or(""), "formatted for KRaft"));
  CHECK(mentions(check_kraft_meta_properties(format_meta_properties(old), BrokerId{1}).value_or(""),
                 "ZooKeeper mode"));
}

}  // namespace
}  // namespace brokerlab::test
