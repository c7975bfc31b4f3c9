#include "brokerd/kraft/controller/controller_result.h"

#include <algorithm>
#include <cassert>

#include "brokerd/config/value_check.h"

#include "brokerd/kraft/metadata/settings_under.h"

namespace brokerlab::kraft {

ControllerResult::ControllerResult(const ControllerContext& context, ActiveState& state,
                                   Offset first_offset, EventId cause)
    : controller(context),
      image(state.image),
      sessions(state.sessions),
      origin{.cause = cause},
      writable_(state.image),
      first_offset_(first_offset) {}

void ControllerResult::add(AnyRecord record) {
  const bool fits = writable_.apply({record}, next_offset()).has_value();
  assert(fits);
  entries_.push_back({std::move(record), origin});
}

bool ControllerResult::change(const PartitionImage& partition, const PartitionGoal& goal,
                              BrokerId excluded) {
  BrokerList usable = goal.assignment.replicas;
  std::erase_if(usable, [&](BrokerId each) {
    return each == excluded || !image.is_usable(each) ||
           !image.is_in_online_directory(partition, each);
  });
  record::PartitionChange change =
      change_towards(partition, goal, usable, min_isr(partition.id.topic));
  if (change == record::PartitionChange{}) return false;
  change.topic = image.metadata().topics.at(partition.id.topic).id;
  change.index = partition.id.index;
  if (change.replicas) {
    // A replica that stays keeps its folder.
    std::vector<Uuid>& directories =
        change.directories.emplace(default_directories(*change.replicas));
    for (std::size_t old = 0; old < partition.replicas().size(); ++old) {
      const auto kept = std::ranges::find(*change.replicas, partition.replicas()[old]);
      if (kept != change.replicas->end())
        directories[kept - change.replicas->begin()] = partition.assignment.directories[old];
    }
  }
  add(std::move(change));
  return true;
}

Election ControllerResult::usual_election(const std::string& topic) const {
  return flag_in(topic_setting(topic, "unclean.leader.election.enable")) ? Election::kUnclean
                                                                         : Election::kOnline;
}

// Each broker registers one log folder. The id 1 says that a replica has none yet.
std::vector<Uuid> ControllerResult::default_directories(const BrokerList& brokers) const {
  constexpr Uuid kUnassigned{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};
  std::vector<Uuid> directories;
  for (const BrokerId broker : brokers) {
    const Registration* const found = image.registration(broker);
    const bool has_one = found != nullptr && found->directories && found->directories->size() == 1;
    directories.push_back(has_one ? found->directories->front() : kUnassigned);
  }
  return directories;
}

bool ControllerResult::is_registered_as(BrokerId broker, BrokerEpoch epoch) const {
  const Registration* const found = image.registration(broker);
  return found != nullptr && found->epoch == epoch;
}

Settings ControllerResult::dynamic_settings() const {
  Settings settings = controller.settings;
  const auto& of_brokers = image.metadata().broker_settings;
  settings.set_dynamic(settings_under(of_brokers, controller.id),
                       settings_under(of_brokers, kNoBroker));
  return settings;
}

// A broker's own server.properties does not count here, because the controller cannot see it.
std::string ControllerResult::topic_setting(const std::string& topic,
                                            const std::string& key) const {
  const MetadataImage& metadata = image.metadata();
  for (const Properties* settings : {&settings_under(metadata.topic_settings, topic),
                                     &settings_under(metadata.broker_settings, controller.id),
                                     &settings_under(metadata.broker_settings, kNoBroker)}) {
    if (settings->contains(key)) return settings->at(key);
  }
  return controller.settings.text(key);
}

// As in Kafka, the cap is the number of replicas of the topic's first partition.
std::size_t ControllerResult::min_isr(const std::string& topic) const {
  const auto wanted =
      static_cast<std::size_t>(integer_in(topic_setting(topic, "min.insync.replicas")).value_or(1));
  return std::min(wanted, image.metadata().find({topic, 0})->replicas().size());
}

}  // namespace brokerlab::kraft
