#include "brokerd/zookeeper/admin_writes.h"

#include <fmt/core.h>

#include "brokerd/zookeeper/znodes.h"

namespace brokerlab::zookeeper {
namespace {

std::string entity_of(const SettingsChange& change) {
  if (change.type == wire::ResourceType::kTopic) return znode::topic_entity(change.name);
  return change.name.empty() ? znode::kDefaultBrokerEntity : "brokers/" + change.name;
}

// The new note replaces the older ones, because any note makes a broker read everything.
std::vector<shm::Op> ops_for_change(const std::string& entity, const Properties& settings,
                                    const Reading& node, const Reading& notes) {
  const std::string path = znode::config(entity);
  const std::string payload = znode::encode_config(settings);
  std::vector ops{node.exists ? set_node(path, payload, node.stat.version)
                              : create_node(path, payload)};
  const std::string folder = std::string(znode::kConfigChanges) + '/';
  for (const std::string& note : notes.children) ops.push_back(delete_node(folder + note));
  ops.push_back(create_node(folder + "config_change_", znode::encode_config_change(entity)));
  ops.back().sequential = true;
  return ops;
}

}  // namespace

void write_topic(RegistryClient& registry, const TopicPlan& plan, EventId cause,
                 ControlPlane::Answer done) {
  const auto on_outcome = [name = plan.name, done = std::move(done)](const shm::Outcome& outcome) {
    if (outcome.code == shm::Code::kOk) return done(std::nullopt);
    if (outcome.code == shm::Code::kNodeExists) {
      return done(Refusal{Error::kTopicAlreadyExists,
                          fmt::format("Topic '{}' exists already, or is marked for deletion and "
                                      "waits for a broker that is down.",
                                      name)});
    }
    done(Refusal{outcome.code == shm::Code::kSessionExpired ? Error::kNotController
                                                            : Error::kUnknownServerError,
                 fmt::format("The registry refused the topic: {}.", name_of(outcome.code))});
  };
  registry.write({create_node(znode::config(znode::topic_entity(plan.name)),
                              znode::encode_config(plan.overrides)),
                  create_node(znode::topic(plan.name), znode::encode_topic(plan.info))},
                 cause, on_outcome);
}

void write_settings(RegistryClient& registry, const SettingsChange& change,
                    ControlPlane::Answer done, ControlPlane::Done try_again) {
  const auto on_outcome = [done, try_again = std::move(try_again)](const shm::Outcome& outcome) {
    if (outcome.code == shm::Code::kOk) return done(std::nullopt);
    if (outcome.code == shm::Code::kBadArguments) {
      return done(Refusal{Error::kInvalidConfig, "The settings are too large to store."});
    }
    try_again();
  };
  const auto on_read = [&registry, change, done, on_outcome](const Readings& nodes) {
    if (change.type == wire::ResourceType::kTopic && !nodes[0].exists) {
      return done(Refusal{Error::kUnknownTopicOrPartition, "The topic has just been deleted."});
    }
    Properties settings = znode::parse_config(nodes[0].data).value_or(Properties{});
    if (auto refusal = change.edit(settings)) return done(refusal);
    if (change.validate_only) return done(std::nullopt);
    registry.write(ops_for_change(entity_of(change), settings, nodes[0], nodes[1]), change.cause,
                   on_outcome);
  };
  registry.read(
      {{znode::config(entity_of(change))}, {znode::kConfigChanges, Read::What::kChildren}},
      on_read);
}

}  // namespace brokerlab::zookeeper
