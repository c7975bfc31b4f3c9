#include "lab/backends/process/disk_allowance.h"

#include <algorithm>
#include <filesystem>

#include "lab/cluster/ledger.h"
#include "lab/cluster/snapshot.h"

namespace brokerlab::lab {
namespace {

// Measuring the files is slow with many partitions, so we measure again only when the writes since
// the last time could have used up the rest of the allowance. This constant is more than one write
// takes on 64 replicas.
constexpr std::int64_t kBytesPerWriteMax = 8192;
constexpr std::int64_t kWritesBetweenLooksMin = 100;

std::int64_t bytes_in_folder(const std::string& folder) {
  std::int64_t bytes = 0;
  for (const std::string& name : list_folder(folder)) {
    std::error_code gone;  // Retention may have deleted it since.
    const auto size = std::filesystem::file_size(std::filesystem::path(folder) / name, gone);
    if (!gone) bytes += static_cast<std::int64_t>(size);
  }
  return bytes;
}

}  // namespace

DiskAllowance::DiskAllowance(Context& context, std::string topic, std::int64_t bytes)
    : context_(context), topic_(std::move(topic)), bytes_max_(bytes_on_disk() + bytes) {}

bool DiskAllowance::is_used_up(std::int64_t writes) {
  if (writes < next_look_at_) return false;
  const std::int64_t bytes_left = bytes_max_ - bytes_on_disk();
  next_look_at_ = writes + std::max(bytes_left / kBytesPerWriteMax, kWritesBetweenLooksMin);
  return bytes_left <= 0;
}

std::int64_t DiskAllowance::bytes_on_disk() {
  const Snapshot cluster = context_.snapshot();
  const auto topic = cluster.topics.find(topic_);
  if (topic == cluster.topics.end()) return 0;
  std::int64_t bytes = bytes_in_folder(ledger_folder(context_.folder, topic->second.id));
  for (const PartitionStatus& partition : topic->second.partitions) {
    for (const BrokerId id : partition.assignment.replicas) {
      const BrokerStatus* const broker = cluster.find(id);
      if (broker == nullptr || broker->log_dir.empty()) continue;
      bytes += bytes_in_folder(broker->log_dir + '/' + to_string(partition.partition));
    }
  }
  return bytes;
}

}  // namespace brokerlab::lab
