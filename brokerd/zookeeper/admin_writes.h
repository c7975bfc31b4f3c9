// The two writes that any broker makes in the registry, without the controller.
#pragma once
#include "brokerd/context/control_plane.h"
#include "brokerd/seam/registry_client.h"

namespace brokerlab::zookeeper {

// The controller sees the new znodes through its watch, and then elects the first leaders.
void write_topic(RegistryClient& registry, const TopicPlan& plan, EventId cause,
                 ControlPlane::Answer done);

// It rewrites the config znode, and adds a note under /config/changes. That note makes every broker
// read its settings again.
void write_settings(RegistryClient& registry, const SettingsChange& change,
                    ControlPlane::Answer done, ControlPlane::Done try_again);

}  // namespace brokerlab::zookeeper
