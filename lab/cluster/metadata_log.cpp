#include "lab/cluster/metadata_log.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "brokerd/config/value_check.h"
#include "brokerd/kraft/metadata/loader.h"
#include "lab/cluster/files.h"
#include "lab/cluster/timing.h"

namespace brokerlab::lab {
namespace {

std::string read_part_of_file(const std::string& path, std::int64_t position,
                              std::int64_t size_max) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || ::fstat(file.get(), &status) != 0) return "";
  std::string bytes(std::clamp<std::int64_t>(status.st_size - position, 0, size_max), '\0');
  bytes.resize(std::max<ssize_t>(::pread(file.get(), bytes.data(), bytes.size(), position), 0));
  return bytes;
}

// What the node has posted last, even if that process has ended. Null if it has posted nothing.
const BrokerView* latest_post(const BrokerStatus& node) {
  const std::optional<BrokerView>& view = node.view ? node.view : node.last_view;
  return view && view->quorum ? &*view : nullptr;
}

ControllerEpoch highest_epoch_of_voters(const std::vector<BrokerStatus>& nodes) {
  ControllerEpoch highest{0};
  for (const BrokerStatus& node : nodes) {
    const BrokerView* const post = latest_post(node);
    if (post != nullptr && node.is_voter) highest = std::max(highest, post->quorum->epoch);
  }
  return highest;
}

const BrokerStatus* find_active_controller(const std::vector<BrokerStatus>& nodes) {
  const auto voters = std::ranges::count_if(nodes, &BrokerStatus::is_voter);
  for (const BrokerStatus& node : nodes) {
    if (node.quorum() == nullptr || !node.view->is_controller) continue;
    const auto follows = [&](const BrokerStatus& other) {
      return other.is_voter && other.quorum() != nullptr && other.quorum()->leader == node.id &&
             other.quorum()->epoch == node.quorum()->epoch;
    };
    if (std::ranges::count_if(nodes, follows) > voters / 2) return &node;
  }
  return nullptr;
}

BrokerStatus& find_or_add_node(std::vector<BrokerStatus>& nodes, BrokerId id) {
  const auto found = std::ranges::find(nodes, id, &BrokerStatus::id);
  return found != nodes.end() ? *found : nodes.emplace_back(BrokerStatus{.id = id});
}

// A node that was started by hand has roles that only its own view tells.
void assign_roles(std::vector<BrokerStatus>& nodes, const LabSettings& settings) {
  for (const BrokerId id : settings.controllers) find_or_add_node(nodes, id);
  for (BrokerStatus& node : nodes) {
    const BrokerView* const post = latest_post(node);
    node.is_broker = post != nullptr ? post->quorum->is_broker : settings.is_broker(node.id);
    node.is_voter =
        contains(post != nullptr ? post->quorum->voters : settings.controllers, node.id);
  }
}

void add_sessions(std::vector<BrokerStatus>& nodes, const BrokerStatus& active,
                  const LabSettings& settings, Instant now) {
  const auto own = active.settings.find(kKraftSessionKey);
  const Duration timeout = own != active.settings.end()
                               ? Milliseconds(integer_in(own->second).value_or(0))
                               : settings.units().session;
  for (const SessionView& session : active.quorum()->sessions) {
    const auto node = std::ranges::find(nodes, session.broker, &BrokerStatus::id);
    if (node == nodes.end()) continue;
    const Duration left = std::chrono::nanoseconds{session.deadline_ns} - now.time_since_epoch();
    node->session = {.owner = actor_name(node->id),
                     .timeout = timeout,
                     .left = std::max(left, Duration::zero())};
  }
}

}  // namespace

raft::LogFiles metadata_files_on_disk(const BrokerStatus& node) {
  const std::string folder = fmt::format("{}/{}", node.log_dir, raft::kLogFolder);
  return {list_folder(folder),
          [folder](const std::string& name, std::int64_t position, std::int64_t size_max) {
            return read_part_of_file(folder + '/' + name, position, size_max);
          }};
}

bool ReplayedBatch::is_no_op() const {
  return !leader_change && std::ranges::all_of(records, [](const kraft::AppliedRecord& each) {
    return std::holds_alternative<kraft::record::NoOp>(each.record);
  });
}

void MetadataReplay::read(BrokerId node, const raft::LogFiles& files) {
  if (std::exchange(node_, node) != node) cursor_ = {};
  raft::LogNews news = raft::read_log(files, cursor_, start_ == Start::kAtOldestRecord);
  if (news.starts_over) {
    unreplayed_.clear();
    image_ = {};
    end_ = news.snapshot ? news.snapshot->end : Offset{0};
    last_change_ = end_ + -1;
    if (news.snapshot && !kraft::replay_snapshot(image_, *news.snapshot)) refuse_damage(end_);
  }
  std::ranges::move(news.batches, std::back_inserter(unreplayed_));
}

std::optional<ReplayedBatch> MetadataReplay::step(Offset end) {
  if (unreplayed_.empty() || unreplayed_.front().batch.end > end) return std::nullopt;
  const raft::StoredBatch stored = std::move(unreplayed_.front());
  unreplayed_.pop_front();
  ReplayedBatch batch{stored.batch.base, stored.batch.end, stored.epoch, stored.leader_change};
  if (!kraft::replay_batch(image_, stored.batch, batch.records))
    refuse_damage(batch.base + std::ssize(batch.records));
  end_ = batch.end;
  if (!batch.leader_change && !batch.is_no_op()) last_change_ = end_ + -1;
  return batch;
}

void MetadataReplay::refuse_damage(Offset offset) {
  const BrokerId node = node_;
  *this = MetadataReplay(start_);
  throw Refused(fmt::format("The metadata log of node {} is damaged at offset {}.", node, offset));
}

Snapshot MetadataReplay::recorded() const {
  Snapshot cluster = recorded_snapshot(image_.metadata(), raw(last_change_) + 1);
  cluster.mode = ClusterMode::kKraft;
  cluster.metadata_log = {node_, end_, last_change_};
  cluster.brokers.clear();
  for (const auto& [id, broker] : image_.registrations()) {
    cluster.brokers.push_back({.id = id,
                               .endpoint = broker.info().endpoint,
                               .rack = broker.rack,
                               .registered = !broker.is_fenced,
                               .fenced = broker.is_fenced,
                               .shutting_down = !broker.is_fenced && broker.is_shutting_down});
  }
  return cluster;
}

// It fails if the copy is damaged, or ends too soon because the node has lost its disk since.
bool MetadataLog::replay_copy_of(const BrokerStatus& node, Offset committed) {
  try {
    if (replay_.node() == node.id) {
      replay_.read(node.id, files_of_(node));
      while (replay_.step(committed)) continue;
      return replay_.end() >= committed;
    }
    MetadataReplay other(MetadataReplay::Start::kAtNewestSnapshot);
    other.read(node.id, files_of_(node));
    if (other.read_end() < committed) return false;
    while (other.step(committed)) continue;
    replay_ = std::move(other);
    return true;
  } catch (const Refused&) {
    return false;
  }
}

// The highest high watermark decides, with one exception. If a majority has lost committed records,
// the others remember a longer log than the new leader's, but only the leader's counts.
void MetadataLog::catch_up(const std::vector<BrokerStatus>& nodes) {
  const ControllerEpoch latest_epoch = highest_epoch_of_voters(nodes);
  const auto rank = [&](const BrokerStatus* node) {
    const BrokerView& post = *latest_post(*node);
    return std::tuple(post.is_controller && post.quorum->epoch >= latest_epoch,
                      post.quorum->high_watermark, node->id == replay_.node());
  };
  std::vector<const BrokerStatus*> sources;
  for (const BrokerStatus& node : nodes) {
    if (latest_post(node) != nullptr) sources.push_back(&node);
  }
  std::ranges::stable_sort(sources, std::greater{}, rank);
  for (const BrokerStatus* node : sources) {
    const auto [is_latest_leader, committed, is_being_read] = rank(node);
    const bool has_news =
        is_latest_leader ? committed != replay_.end() || !is_being_read : committed > replay_.end();
    if (has_news && !replay_copy_of(*node, committed)) continue;
    if (is_latest_leader) return;
    break;
  }
  const auto has_forgotten = [](const BrokerStatus& node) {
    const BrokerView* const post = latest_post(node);
    return node.is_voter &&
           (post == nullptr || post->quorum->high_watermark <= post->quorum->log_start);
  };
  if (std::ranges::any_of(nodes, has_forgotten)) catch_up_with_majority(nodes);
}

// No node stores its high watermark, so after restarts without a leader nobody may know it. But a
// record of the newest epoch is committed if a majority holds it.
void MetadataLog::catch_up_with_majority(const std::vector<BrokerStatus>& nodes) {
  std::vector<const BrokerStatus*> voters;
  for (const BrokerStatus& node : nodes) {
    if (!node.is_voter) continue;
    voters.push_back(&node);
    LogTail& tail = tails_[node.id];
    const raft::LogNews news = raft::read_log(files_of_(node), tail.cursor);
    if (news.starts_over) tail.epoch = ControllerEpoch{0};
    if (!news.batches.empty()) tail.epoch = news.batches.back().epoch;
  }
  std::ranges::stable_sort(voters, std::greater{}, [&](const BrokerStatus* voter) {
    return std::pair(tails_[voter->id].epoch, tails_[voter->id].cursor.end);
  });
  const BrokerStatus& last_of_majority = *voters[voters.size() / 2];
  const LogTail& tail = tails_[last_of_majority.id];
  if (tail.epoch == tails_[voters.front()->id].epoch && tail.cursor.end > replay_.end())
    (void)replay_copy_of(last_of_majority, tail.cursor.end);
}

Snapshot MetadataLog::snapshot(std::vector<BrokerStatus> nodes, const LabSettings& settings,
                               Instant now) {
  assign_roles(nodes, settings);
  catch_up(nodes);
  Snapshot cluster = replay_.recorded();
  cluster.now = now;
  for (const BrokerStatus& recorded : std::exchange(cluster.brokers, {})) {
    BrokerStatus& node = find_or_add_node(nodes, recorded.id);
    node.registered = recorded.registered;
    node.fenced = recorded.fenced;
    node.shutting_down = recorded.shutting_down;
    if (node.endpoint.host.empty()) node.endpoint = recorded.endpoint;
    if (!node.rack) node.rack = recorded.rack;
  }
  std::ranges::sort(nodes, {}, &BrokerStatus::id);

  cluster.controller_epoch = highest_epoch_of_voters(nodes);
  if (cluster.controller_epoch == ControllerEpoch{0}) {  // After a reboot there are only the files.
    for (const auto& [id, tail] : tails_)
      cluster.controller_epoch = std::max(cluster.controller_epoch, tail.epoch);
  }
  if (const BrokerStatus* const active = find_active_controller(nodes)) {
    cluster.controller = active->id;
    cluster.controller_epoch = active->quorum()->epoch;
    add_sessions(nodes, *active, settings, now);
  }
  for (BrokerStatus& node : nodes) {
    if (node.is_voter) cluster.controllers.push_back(node);
    if (node.is_broker) cluster.brokers.push_back(std::move(node));
  }
  return cluster;
}

}  // namespace brokerlab::lab
