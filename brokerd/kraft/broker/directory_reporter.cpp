#include "brokerd/kraft/broker/directory_reporter.h"

#include <algorithm>
#include <utility>

#include "brokerd/wire/assign_replicas_to_dirs.h"

namespace brokerlab::kraft {

DirectoryReporter::DirectoryReporter(BrokerContext& broker, const ClusterImage& image,
                                     const Uuid& directory, EventId cause,
                                     std::function<void()> on_reported)
    : broker_(broker),
      image_(image),
      directory_(directory),
      cause_(cause),
      on_reported_(std::move(on_reported)),
      channel_(broker, kDeliveryTimeMax),
      retry_(broker.platform.clock) {}

bool DirectoryReporter::is_elsewhere(const TopicPartition& id) const {
  const PartitionImage* const partition = image_.metadata().find(id);
  if (partition == nullptr) return false;
  const auto own = std::ranges::find(partition->replicas(), broker_.id);
  return own != partition->replicas().end() &&
         partition->assignment.directories[own - partition->replicas().begin()] != directory_;
}

void DirectoryReporter::review(const std::vector<TopicPartition>& changed) {
  unreported_.insert(changed.begin(), changed.end());
  std::erase_if(unreported_, [this](const TopicPartition& id) { return !is_elsewhere(id); });
  if (!unreported_.empty() && !is_sending_ && !retry_.running() && broker_.epoch != kNoBrokerEpoch)
    send();
}

void DirectoryReporter::send() {
  const std::vector<TopicPartition> sent(unreported_.begin(), unreported_.end());
  unreported_.clear();
  wire::AssignReplicasToDirsRequest request{broker_.id, broker_.epoch, {{directory_}}, cause_};
  auto& topics = request.directories.front().topics;
  for (const TopicPartition& id : sent) {
    const Uuid& topic_id = image_.metadata().topics.at(id.topic).id;
    if (topics.empty() || topics.back().id != topic_id) topics.push_back({topic_id});
    topics.back().partitions.push_back({id.index});
  }
  is_sending_ = true;
  channel_.send(std::move(request), [this, sent](const auto& response) {
    is_sending_ = false;
    if (response && response->error == Error::kNone) {
      review({});
      return on_reported_();
    }
    unreported_.insert(sent.begin(), sent.end());
    retry_.start(broker_.settings.milliseconds("broker.heartbeat.interval.ms"),
                 [this] { review({}); });
  });
}

}  // namespace brokerlab::kraft
