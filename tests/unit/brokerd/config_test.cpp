// server.properties, and which of a setting's values wins.
#include "brokerd/config/broker_config.h"
#include "brokerd/config/settings.h"
#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

TEST_CASE("A properties file reads the same however it was saved", "[brokerd][config]") {
  for (const char* text : {
           "a.b=1\nc=x y\n",
           "\xef\xbb\xbf"
           "a.b=1\r\nc=x y\r\n",
           "a.b=1\rc=x y",
           "# note \\\n\n  ! note\n\tA.B\t=\t1  \nc : x y\n",
           "a.b 1\nc=x \\\n    y\n",
           "a.b=0\nc=x\\u0020y\na.b\xc2\xa0=\xc2\xa0"
           "1\n",
       }) {
    CAPTURE(text);
    CHECK(format_properties(parse_properties(text)) == "a.b=1\nc=x y\n");
  }
  const Properties awkward{
      {"a", "C:\\logs\\"}, {"b", "one\ntwo\r=#"}, {"c", ""}, {"d", " \t\xc2\xa0 "}, {"e", {'\0'}}};
  CHECK((parse_properties(format_properties(awkward)) == awkward));
}

TEST_CASE("A bad server.properties is refused, with the cause", "[brokerd][config]") {
  const std::string two =
      "listeners=A://:1,B://:2\nlistener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT\n";
  const std::pair<std::string, std::string> rows[] = {
      {"=1", "line 3"},
      {"broker.rack=C:\\users", "four hex digits"},
      {{'a', '\0'}, "UTF-16"},
      {"broker.id=one", "broker.id must be a whole number"},
      {"broker.id=1001", "reserved.broker.max.id"},
      {"unclean.leader.election.enable=yes", "true or false"},
      {"listeners=SSL://localhost:9093", "no TLS"},
      {"listeners=PLAINTEXT://localhost:65536", "listeners must be a list of NAME://HOST:PORT"},
      {"listeners=localhost:9092", "NAME://HOST:PORT"},
      {"listeners=PLAINTEXT://:1,B://:2", "Add B:PLAINTEXT"},
      {"listeners=PLAINTEXT://:1,plaintext://:2", "a name of its own"},
      {two + "listeners=A://:1,B://:1", "a port of its own"},
      {two, "inter.broker.listener.name must name one of listeners"},
      {two + "inter.broker.listener.name=A\nadvertised.listeners=B://h:2", "must name one of adv"},
      {two + "listeners=A://:1\nadvertised.listeners=B://h:2", "must also be in listeners"},
      {two + "inter.broker.listener.name=A\ncontrol.plane.listener.name=a", "of its own"},
      {two + "listener.security.protocol.map=A:PLAINTEXT,B:sasl_ssl", "B uses SASL_SSL"},
      {"security.inter.broker.protocol=SSL", "no TLS"},
      {"early.start.listeners=B", "must also be in listeners"},
      {"listeners=PLAINTEXT://0.0.0.0:9092", "advertised.listeners"},
      {"zookeeper.connect=", "zookeeper.connect is not set"},
      {"replica.lag.time.max.ms=100", "replica.fetch.wait.max.ms"},
      {"num.io.threads=0", "from 1 to 2147483647"},
      {"log.cleanup.policy=Compact", "capitals"},
      {"log.retention.hours=0", "at least 1, or -1"},
      {"log.cleaner.threads=200", "more than 1 MiB"},
      {"broker.id=1\nnode.id=2", "must be equal"},
      {"connections.max.idle.ms=100", "connection.failed.authentication.delay.ms (100)"},
      {"inter.broker.protocol.version=3.10", "a version of Kafka"},
  };
  const auto refusal_for = [](const std::string& line) {
    return refusal_of([&] {
      static_cast<void>(
          parse_broker_config(parse_properties("log.dirs=logs\nzookeeper.connect=lab\n" + line)));
    });
  };
  CHECK(refusal_for("").empty());
  for (const auto& [line, cause] : rows) {
    const std::string refusal = refusal_for(line);
    CAPTURE(line, refusal);
    CHECK(mentions(refusal, cause));
  }
}

TEST_CASE("An unknown key is a warning in a file, and refused elsewhere", "[brokerd][config]") {
  const std::pair<std::string, std::string> rows[] = {
      {"min.insync.replica", "Did you mean min.insync.replicas?"},
      {"retention.ms", "Did you mean log.retention.ms?"},
      {"advertised.host.name", "advertised.listeners replaced it"},
      {"quota.producer.default", "producer_byte_rate replaced it"},
  };
  for (const auto& [key, hint] : rows) {
    CAPTURE(key);
    const BrokerConfig config =
        parse_broker_config({{"log.dirs", "logs"}, {"zookeeper.connect", "lab"}, {key, "2"}});
    REQUIRE(config.warnings.size() == 1);
    CHECK(mentions(config.warnings[0], hint));
    CHECK_FALSE(config.properties.contains(key));
    CHECK(mentions(check_broker_setting(key, "2").value_or(""), hint));
  }
}

TEST_CASE("A broker listens beyond loopback only if its file asks for that", "[brokerd][config]") {
  const BrokerConfig config = parse_broker_config(parse_properties(
      "zookeeper.connect=lab\nlisteners=a://:1, B://0.0.0.0:2, C://[::1]:3,\n"
      "advertised.listeners=A://far:1,B://:2\ninter.broker.listener.name=b\n"
      "listener.security.protocol.map=A:PLAINTEXT,b:plaintext,C:PLAINTEXT,UNUSED:SSL"));
  CHECK(
      (config.listeners.bound ==
       ListenerAddresses{{"A", {"127.0.0.1", 1}}, {"B", {"0.0.0.0", 2}}, {"C", {"127.0.0.1", 3}}}));
  CHECK((config.inter_broker_endpoint() == Endpoint{"127.0.0.1", 2}));
  CHECK(config.listeners.control_plane == "B");
  CHECK(mentions(config.warnings.at(0), "advertised as far"));
  CHECK(config.log_dir == "lab/kafka-logs");
}

TEST_CASE("A topic's value is checked as Kafka checks it", "[brokerd][config]") {
  struct Row {
    const char* name;
    std::vector<const char*> accepted;
    std::vector<const char*> refused;
  };
  const Row rows[] = {
      {"compression.type", {"lz4", " producer "}, {"", "LZ4", "none", "lz4,gzip"}},
      {"compression.gzip.level", {"-1", "1", "9"}, {"0", "10"}},
      {"cleanup.policy", {"", "compact , delete"}, {"Delete", "delete,"}},
      {"preallocate", {"TRUE", "false\t"}, {"", "1"}},
      {"segment.index.bytes", {"4", "+4", "004"}, {"3", "4.0", "+-4", "2147483648"}},
      {"retention.ms", {"-1", "0"}, {"-2", "9223372036854775808"}},
      {"retention.bytes", {"-2"}, {"1kB"}},
      {"min.cleanable.dirty.ratio", {".5", "1f", "0x1p-2", "NaN"}, {"1.01", "nan", "0x0", "."}},
      {"leader.replication.throttled.replicas", {"*", "0:1,,1:2"}, {"0:-1", "*,0:1", "0"}},
      {"message.format.version", {"2.8.1", "0.10.2-IV0"}, {"3", "0.10", "2.8-IV2"}},
  };
  for (const auto& [name, accepted, refused] : rows) {
    for (const char* value : accepted) CHECK_FALSE(check_topic_setting(name, value));
    for (const char* value : refused) {
      CAPTURE(name, value);
      CHECK(check_topic_setting(name, value));
    }
  }
}

TEST_CASE("A number that Kafka accepts and cannot use counts as the least", "[brokerd][config]") {
  const BrokerConfig config = parse_broker_config(parse_properties(
      "log.dirs=logs\nzookeeper.connect=lab\nnode.id=+7\nleader.replication.throttled.rate=0"));
  CHECK(config.id == BrokerId{7});
  CHECK(Settings(config.properties).number("leader.replication.throttled.rate") == 1);
  REQUIRE(config.warnings.size() == 1);
  CHECK(mentions(config.warnings[0], "counts as 1"));
}

TEST_CASE("No setting is suggested that could lose records", "[brokerd][config]") {
  for (const char* typed :
       {"retention.min", "retention.mb", "retention.kbytes", "clean.leader.election.enable"}) {
    CAPTURE(typed);
    CHECK_FALSE(mentions(check_topic_setting(typed, "5").value(), "Did you mean"));
  }
}

TEST_CASE("The most particular value of a setting wins", "[brokerd][config]") {
  const auto min_isr = [](const char* value) { return Properties{{"min.insync.replicas", value}}; };
  Settings settings(min_isr("2"));
  const TopicConfig& topic = settings.topic("t");
  CHECK(topic.min_isr == 2);
  settings.set_dynamic({}, min_isr("3"));
  CHECK(topic.min_isr == 3);
  settings.set_dynamic(min_isr("4"), min_isr("3"));
  CHECK(topic.min_isr == 4);
  settings.set_topic_overrides("t", min_isr("5"));
  CHECK(topic.min_isr == 5);
  CHECK(settings.topic("other").min_isr == 4);

  const auto retention_ms = [](const char* text) {
    return Settings(parse_properties(text)).topic("t").retention_ms;
  };
  CHECK(retention_ms("") == 604'800'000);
  CHECK(retention_ms("log.retention.hours=-1") == -1);
  CHECK(retention_ms("log.retention.hours=1\nlog.retention.minutes=2") == 120'000);
  CHECK(retention_ms("log.retention.minutes=2\nlog.retention.ms=3") == 3);
}

}  // namespace
}  // namespace brokerlab::test
