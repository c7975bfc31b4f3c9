// What the parts of one broker share.
#pragma once
#include <string>

#include "brokerd/config/settings.h"
#include "brokerd/metadata/metadata_cache.h"
#include "brokerd/metadata/metrics.h"
#include "brokerd/net/peer_client.h"
#include "brokerd/seam/platform.h"

namespace brokerlab {

struct BrokerContext {
  Platform platform;
  BrokerId id = kNoBroker;
  Settings settings;
  BrokerEpoch epoch = kNoBrokerEpoch;  // Of its latest registration.
  std::string cluster_id;
  MetadataCache metadata;
  Metrics metrics;  // Only its counts are kept up.

  // With the timeout that the named setting gives.
  [[nodiscard]] PeerClient make_client(std::string_view timeout_setting) const {
    return {platform, peer_client_id(id, cluster_id), settings.milliseconds(timeout_setting)};
  }
};

}  // namespace brokerlab
