// Keeps a broker's Settings in step with the config znodes. A broker that is cut from the registry
// goes on with the settings that it last read.
#pragma once
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "brokerd/config/settings.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::zookeeper {

class ConfigWatcher {
 public:
  using Done = std::function<void()>;
  // With no topic, it is the broker's settings that have changed.
  using OnChange = std::function<void(EventId cause, const std::optional<std::string>& topic)>;

  ConfigWatcher(BrokerId self, Platform platform, Settings& settings, OnChange on_change);

  // Reads everything and sets the watches. Call it at the start, and for each new session.
  void load_all(Done done = [] {});
  void load_topics(const std::vector<std::string>& topics, Done done);
  void on_watch(const shm::Notification& notification);

 private:
  void load_new_topics();
  void apply_broker_settings(const Reading& own, const Reading& defaults);
  void apply_topic_settings(const std::string& topic, const Reading& reading);

  BrokerId self_;
  Platform platform_;
  Settings& settings_;
  OnChange on_change_;
  std::set<std::string> loaded_topics_;
};

}  // namespace brokerlab::zookeeper
