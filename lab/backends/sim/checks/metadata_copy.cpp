#include "lab/backends/sim/checks/metadata_copy.h"

namespace brokerlab::sim {

std::vector<raft::StoredBatch> MetadataCopy::refresh() {
  const std::string folder = std::string(raft::kLogFolder) + '/';
  raft::LogFiles files;
  for (auto file = drive_.files.lower_bound(folder);
       file != drive_.files.end() && file->first.starts_with(folder); ++file) {
    if (!file->first.ends_with("index")) files.names.push_back(file->first.substr(folder.size()));
  }
  files.read = [&](const std::string& name, std::int64_t position, std::int64_t size_max) {
    const Drive::Contents& file = *drive_.files.at(folder + name);
    const auto bytes =
        std::string_view(file.bytes).substr(0, only_synced_ ? file.synced : SIZE_MAX);
    return std::string(bytes.substr(std::min<std::size_t>(position, bytes.size()), size_max));
  };
  raft::LogNews news = raft::read_log(files, cursor_);
  if (news.starts_over) {
    epochs_ = {};
    snapshot_ = {Offset{0}, LeaderEpoch{0}};
    if (news.snapshot) snapshot_ = raft::snapshots_among(files.names).back();
  }
  for (const raft::StoredBatch& stored : news.batches)
    epochs_.assign(LeaderEpoch{raw(stored.epoch)}, stored.batch.base);
  return std::move(news.batches);
}

bool MetadataCopy::holds(Offset offset, LeaderEpoch epoch) const {
  return offset < snapshot_.end || epoch_at(offset) == epoch;
}

std::optional<LeaderEpoch> MetadataCopy::epoch_at(Offset offset) const {
  return offset < cursor_.end ? epochs_.epoch_at(offset) : std::nullopt;
}

std::pair<LeaderEpoch, Offset> MetadataCopy::recency() const {
  return {epochs_.latest_epoch().value_or(snapshot_.epoch), cursor_.end};
}

}  // namespace brokerlab::sim
