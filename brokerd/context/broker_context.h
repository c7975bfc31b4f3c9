// What the parts of one broker share.
#pragma once
#include <string>

#include "brokerd/config/listeners.h"
#include "brokerd/config/settings.h"
#include "brokerd/context/control_plane.h"
#include "brokerd/metadata/metadata_cache.h"
#include "brokerd/metadata/metrics.h"
#include "brokerd/net/peer_client.h"
#include "brokerd/seam/platform.h"

namespace brokerlab {

struct BrokerContext {
  Platform platform;
  BrokerId id = kNoBroker;
  Settings settings;
  BrokerEpoch epoch = kNoBrokerEpoch;   // It comes from the latest registration.
  ControllerEpoch controller_epoch{0};  // The highest that this broker has obeyed. It never falls.
  std::string cluster_id;
  MetadataCache metadata;
  Metrics metrics;  // Only the counters are kept here. Broker::view works out the gauges.
  ControlPlane* control_plane = nullptr;  // It is set before the broker starts.
  std::string inter_broker_listener = kPlaintext;
  std::string control_plane_listener = kPlaintext;

  [[nodiscard]] bool is_kraft() const { return settings.mode() == ClusterMode::kKraft; }

  // The named setting gives the client's timeout.
  [[nodiscard]] PeerClient make_client(std::string_view timeout_setting) const {
    return {platform, peer_client_id(id, cluster_id), settings.milliseconds(timeout_setting),
            inter_broker_listener};
  }
  // The same for the controller's requests, and for those that ask it to change the metadata.
  [[nodiscard]] PeerClient make_control_plane_client(std::string_view timeout_setting) const {
    return {platform, peer_client_id(id, cluster_id), settings.milliseconds(timeout_setting),
            control_plane_listener};
  }
};

}  // namespace brokerlab
