// Which lab has which ZooKeeper port. A broker that is given such an address uses that lab's shared
// memory, and never connects to the port. So it does not depend on the process behind the port.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "brokerd/io/lab_folder.h"

namespace brokerlab::io {

// These two keep a link in the user's state folder. They do nothing if that cannot be written.
void note_zookeeper_port(const LabFolder& lab, std::int32_t port);
void forget_zookeeper_port(const LabFolder& lab, std::int32_t port);

// The lab that is up and has a port that this value of zookeeper.connect names, if there is one.
[[nodiscard]] std::optional<LabFolder> lab_at(std::string_view addresses);

}  // namespace brokerlab::io
