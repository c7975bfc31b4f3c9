#include "lab/cluster/metadata.h"

#include <deque>
#include <utility>

namespace brokerlab::lab {
namespace {

class MetadataLogHistory : public MetadataHistory {
 public:
  MetadataLogHistory(Metadata& metadata, std::function<Snapshot()> present)
      : metadata_(metadata), present_(std::move(present)) {
    const Snapshot cluster = present_();
    seen_end_ = cluster.metadata_log.end;
    states_.push_back(cluster);
  }

  std::optional<Snapshot> next() override {
    if (states_.empty()) read_on();
    if (states_.empty()) return std::nullopt;
    Snapshot state = std::move(states_.front());
    states_.pop_front();
    return state;
  }

 private:
  void read_on() {
    const Snapshot cluster = present_();
    const CommittedLog& log = cluster.metadata_log;
    if (log.source == kNoBroker || log.end == seen_end_) return;
    BrokerId leader = cluster.controller;
    replay_.read(log.source, metadata_.log_files(cluster.broker(log.source)));
    while (const std::optional<ReplayedBatch> batch = replay_.step(log.end)) {
      if (batch->leader_change) leader = batch->leader_change->leader;
      if (batch->end <= seen_end_ || batch->is_no_op()) continue;
      Snapshot& state = states_.emplace_back(replay_.recorded());
      state.controller = leader;
      state.controller_epoch = batch->epoch;
    }
    // The log is shorter than before only if committed records have been lost.
    if (log.end < seen_end_) states_.push_back(cluster);
    seen_end_ = log.end;
  }

  Metadata& metadata_;
  std::function<Snapshot()> present_;
  MetadataReplay replay_{MetadataReplay::Start::kAtOldestRecord};
  Offset seen_end_{0};
  std::deque<Snapshot> states_;
};

}  // namespace

void require_registry(const LabSettings& settings) {
  if (!settings.is_kraft()) return;
  throw Refused(
      "This lab is in KRaft mode, which has no registry. The controllers keep the metadata in a "
      "log. See: ctl quorum, and ctl quorum log");
}

std::unique_ptr<MetadataHistory> metadata_log_history(Metadata& metadata,
                                                      std::function<Snapshot()> present) {
  return std::make_unique<MetadataLogHistory>(metadata, std::move(present));
}

}  // namespace brokerlab::lab
