// Reasons why a broker or a controller cannot run. Each completes "Broker 1 cannot run: ...".
#pragma once
#include <fmt/core.h>

#include <optional>
#include <string>

#include "brokerd/net/socket_server.h"

namespace brokerlab {

[[nodiscard]] inline std::string describe_disk_failure(const std::string& folder,
                                                       const Disk& disk) {
  return fmt::format(
      "its log folder {} has failed (KAFKA_STORAGE_ERROR): {}. Free or mend the disk, "
      "and start it again.",
      folder, *disk.failure());
}

// These two return nothing if they succeed.
[[nodiscard]] inline std::optional<std::string> lock_log_folder(const std::string& folder,
                                                                Disk& disk) {
  if (disk.lock()) return std::nullopt;
  return fmt::format(
      "another process holds the .lock of the log folder {}. Stop "
      "that broker, or give this one its own folder.",
      folder);
}

[[nodiscard]] inline std::optional<std::string> bind_all(SocketServer& server,
                                                         const ListenerAddresses& listeners) {
  for (const ListenerAddress& listener : listeners) {
    const auto problem = server.bind(listener);
    if (!problem) continue;
    return fmt::format("it cannot listen on {}: {}. Choose another address or port.",
                       to_string(listener.endpoint), *problem);
  }
  return std::nullopt;
}

}  // namespace brokerlab
