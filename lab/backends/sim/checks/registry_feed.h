// The only part of the checks that knows ZooKeeper mode. It turns each transaction of the registry
// into metadata records.
#pragma once
#include <functional>
#include <string>

#include "brokerd/metadata/image.h"
#include "lab/backends/sim/registry.h"

namespace brokerlab::sim {

// `author` is the actor that made the records, such as "broker-2". It is empty for the lab itself.
using RecordsHandler = std::function<void(const std::string& author, const MetadataRecords&)>;

// `handler` must apply the records to `image`. There are no records for a session's end, so the
// image does not show which brokers have left.
// `on_edit` is called first if somebody who is no broker has changed the metadata.
void follow_registry(MemoryRegistry& registry, const MetadataImage& image, RecordsHandler handler,
                     std::function<void()> on_edit);

}  // namespace brokerlab::sim
