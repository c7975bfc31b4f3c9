// server.properties, from its text to the settings that a broker and its topics run with.
#include <stdexcept>

#include "brokerd/base/text.h"
#include "brokerd/config/broker_config.h"
#include "brokerd/config/settings.h"
#include "tests/fuzz/target.h"

namespace brokerlab::fuzz {
namespace {

void read_every_setting(Settings& settings) {
  using Type = ConfigKey::Type;
  for (const ConfigKey& key : config_keys()) {
    if (key.name.empty()) continue;
    if (key.type == Type::kBoolean) static_cast<void>(settings.flag(key.name));
    if (key.type != Type::kInt && key.type != Type::kLong) continue;
    static_cast<void>(settings.integer(key.name));
    require(settings.milliseconds(key.name) <= kForever, "a span can be added to an instant");
  }
}

void run_properties(std::string_view input) {
  BrokerConfig config;
  try {
    const Properties properties = parse_properties(input);
    Properties overrides;
    for (const auto& [key, value] : properties) {
      if (!check_topic_setting(key, value)) overrides[key] = value;
    }
    if (!overrides.empty()) {
      Settings settings({});
      settings.set_topic_overrides("t", overrides);
      require(settings.topic("t").min_isr >= 1, "a checked setting is within its bounds");
    }
    config = parse_broker_config(properties);
  } catch (const std::runtime_error& refusal) {
    return require(printable(refusal.what()) == refusal.what(), "a refusal is printable");
  }
  require(parse_properties(format_properties(config.properties)) == config.properties,
          "settings are written as read");
  Settings settings(config.properties);
  read_every_setting(settings);
  require(settings.topic("t").segment_bytes > 0, "a checked setting is within its bounds");
}

Seeds property_seeds() {
  const std::string least = "log.dirs=/data\nzookeeper.connect=/lab\n";
  Seeds seeds{"\xef\xbb\xbf# Note\r\n" + least + "broker.id : 1\nbroker.rack a\\\n  \\u00e9\\t\n",
              least + "listeners=PLAINTEXT://:9092\nadvertised.listeners=PLAINTEXT://[::1]:9\n",
              least +
                  "listeners=A://:1,B://h:2\ninter.broker.listener.name=a\nport=1\n"
                  "listener.security.protocol.map=A:PLAINTEXT,B:PLAINTEXT\n",
              "leader.replication.throttled.replicas=0:1,1:2\ncleanup.policy=compact,delete\n"};
  for (const ConfigKey& key : config_keys()) {
    for (const std::string_view name : {key.name, key.topic_name}) {
      if (name.empty()) continue;
      seeds.push_back(least +
                      format_properties({{std::string(name), std::string(key.default_value)}}));
    }
  }
  return seeds;
}

const Target kProperties("properties", run_properties, property_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
