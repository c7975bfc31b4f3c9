#include "brokerd/zookeeper/config_watcher.h"

#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {
namespace {

// It returns nothing if the node cannot be read. As in Kafka, the settings then stay as they are.
std::optional<Properties> settings_in(const Reading& reading) {
  return reading.exists ? znode::parse_config(reading.data) : Properties{};
}

}  // namespace

ConfigWatcher::ConfigWatcher(BrokerId self, Platform platform, Settings& settings,
                             OnChange on_change)
    : self_(self), platform_(platform), settings_(settings), on_change_(std::move(on_change)) {}

void ConfigWatcher::load_all(Done done) {
  platform_.registry.read({{znode::kConfigChanges, Read::What::kChildren, true},
                           {znode::kTopicConfigs, Read::What::kChildren, true},
                           {znode::config(znode::broker_entity(self_))},
                           {znode::config(znode::kDefaultBrokerEntity)}},
                          [this, done = std::move(done)](const Readings& readings) {
                            apply_broker_settings(readings[2], readings[3]);
                            load_topics(readings[1].children, done);
                          });
}

void ConfigWatcher::load_topics(const std::vector<std::string>& topics, Done done) {
  std::vector<Read> reads;
  reads.reserve(topics.size());
  for (const std::string& topic : topics)
    reads.push_back({znode::config(znode::topic_entity(topic))});
  platform_.registry.read(std::move(reads),
                          [this, topics, done = std::move(done)](const Readings& readings) {
                            for (std::size_t i = 0; i < topics.size(); ++i) {
                              apply_topic_settings(topics[i], readings[i]);
                            }
                            done();
                          });
}

void ConfigWatcher::on_watch(const shm::Notification& notification) {
  // The notification znode names what has changed. Reading everything instead also covers the
  // notifications that this broker has missed.
  if (notification.path == znode::kConfigChanges) load_all();
  if (notification.path == znode::kTopicConfigs) load_new_topics();
}

void ConfigWatcher::load_new_topics() {
  platform_.registry.read(
      {{znode::kTopicConfigs, Read::What::kChildren, true}}, [this](Readings readings) {
        std::vector<std::string>& topics = readings[0].children;
        std::erase_if(loaded_topics_, [&](const auto& topic) {
          return !std::ranges::binary_search(topics, topic);
        });
        std::erase_if(topics, [&](const auto& topic) { return loaded_topics_.contains(topic); });
        load_topics(topics, [] {});
      });
}

void ConfigWatcher::apply_broker_settings(const Reading& own, const Reading& defaults) {
  const auto of_this_broker = settings_in(own);
  const auto of_all = settings_in(defaults);
  if (!of_this_broker || !of_all || !settings_.set_dynamic(*of_this_broker, *of_all)) return;
  on_change_(own.stat.mzxid > defaults.stat.mzxid ? own.cause : defaults.cause, std::nullopt);
}

void ConfigWatcher::apply_topic_settings(const std::string& topic, const Reading& reading) {
  const bool was_loaded = !loaded_topics_.insert(topic).second;
  std::optional<Properties> overrides = settings_in(reading);
  if (!overrides || *overrides == settings_.topic_overrides(topic)) return;
  settings_.set_topic_overrides(topic, std::move(*overrides));
  if (was_loaded) on_change_(reading.cause, topic);
}

}  // namespace brokerlab::zookeeper
