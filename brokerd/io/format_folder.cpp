#include "brokerd/io/format_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <system_error>

#include "brokerd/base/text.h"
#include "brokerd/io/system_random.h"
#include "brokerd/log/meta_properties.h"
#include "shm/descriptor.h"

namespace brokerlab::io {

std::string format_log_folder(const BrokerConfig& config, const std::string& cluster_id) {
  if (!config.quorum) {
    throw std::runtime_error(
        "Only a KRaft node needs --format, and this file has no process.roles. Start the broker "
        "without it.");
  }
  if (!is_cluster_id(cluster_id)) {
    throw std::runtime_error(
        fmt::format("'{}' cannot be a cluster id. Use 1 to 255 letters, digits, '-', '_' and '.'.",
                    printable(cluster_id)));
  }
  const std::string folder = printable(config.log_dir);
  const std::string path = config.log_dir + '/' + kMetaPropertiesFile;
  if (std::ifstream existing{path}) {
    const auto stored =
        parse_meta_properties(std::string(std::istreambuf_iterator<char>(existing), {}));
    if (stored && stored->directory && stored->broker == config.id && stored->cluster == cluster_id)
      return fmt::format("{} is already formatted for this node and cluster.", folder);
    throw std::runtime_error(
        fmt::format("{} has the meta.properties of another node or cluster. Name another folder in "
                    "log.dirs, or "
                    "delete this one if you do not need its records.",
                    folder));
  }
  std::error_code ignored;  // The next step then fails, with the reason.
  std::filesystem::create_directories(config.log_dir, ignored);
  const std::string text = format_meta_properties({config.id, cluster_id, SystemRandom().uuid()});
  const std::string draft = path + ".tmp";
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (file.get() < 0 || ::write(file.get(), text.data(), text.size()) != std::ssize(text) ||
      ::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot format " + folder);
  }
  return fmt::format("Formatted {} for node {} of the cluster {}.", folder, config.id, cluster_id);
}

}  // namespace brokerlab::io
