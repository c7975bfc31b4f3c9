// Opening a log, and the small files beside its segments.
//
// After a crash nothing past the recovery point is trusted: each batch is checked, and the log is
// cut at the first bad one. It is never cut to the high watermark, whose checkpoint may be seconds
// old: that would throw away committed records. Kafka: LogLoader.
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/log/log.h"

namespace brokerlab {
namespace {

constexpr const char* kEpochFile = "/leader-epoch-checkpoint";
constexpr const char* kTopicIdFile = "/partition.metadata";
constexpr std::string_view kTopicIdPreamble = "version: 0\ntopic_id: ";

}  // namespace

void Log::create() {
  platform_.disk.make_folder(folder_);
  add_segment(Offset{0});
}

std::int64_t Log::load(const Checkpoints& checkpoints) {
  const std::string id_text = platform_.disk.read_file(folder_ + kTopicIdFile).value_or("");
  if (id_text.starts_with(kTopicIdPreamble)) {
    topic_id_ = parse_uuid(trim(std::string_view(id_text).substr(kTopicIdPreamble.size())));
  }
  const std::vector<std::string> file_names = platform_.disk.list(folder_);
  for (const std::string& name : file_names) {
    if (const auto base = parse_offset_file_name(name, ".log")) add_segment(*base);
  }
  if (segments_.empty()) add_segment(checkpoints.start);

  const std::string saved_epochs = platform_.disk.read_file(folder_ + kEpochFile).value_or("");
  const auto parsed_epochs = LeaderEpochCache::parse(saved_epochs);
  epochs_ = parsed_epochs.value_or(LeaderEpochCache{});
  // Without its epochs a log cannot be compared with another, so then all of it is read again.
  const std::int64_t bytes_cut = load_segments(parsed_epochs ? checkpoints : Checkpoints{});

  start_ = std::clamp(checkpoints.start, segments_.begin()->first, end());
  recovery_point_ = std::clamp(checkpoints.recovery_point, start_, end());
  set_high_watermark(checkpoints.high_watermark);
  epochs_.truncate_from_end(end());
  epochs_.truncate_from_start(start_);
  if (!epochs_.entries().empty() && epochs_.format() != saved_epochs) save_epochs();
  compacted_to_ = std::min(checkpoints.compacted_to, active().base());
  untimed_append_ms_ = platform_.clock.unix_time_ms();
  find_snapshots(file_names);
  rebuild_producers();
  return bytes_cut;
}

std::int64_t Log::load_segments(const Checkpoints& checkpoints) {
  bool trusted = true;
  for (auto at = segments_.begin(); at != segments_.end(); ++at) {
    // Compaction was stopped between merging segments and removing them.
    while (at != segments_.begin() && at->first < std::prev(at)->second.end() &&
           std::next(at) != segments_.end()) {
      const auto merged_away = at++;
      remove_segments(merged_away, at);
    }
    Segment& segment = at->second;
    const auto next = std::next(at);
    const bool is_last = next == segments_.end();
    const bool was_synced = !is_last && next->first <= checkpoints.recovery_point;
    trusted = trusted && (checkpoints.clean_stop || was_synced) && segment.load();
    if (trusted) continue;

    // The epoch file is written in the background, so the batches are the better witness.
    epochs_.truncate_from_end(segment.base());
    const std::int64_t bytes_cut = segment.recover([&](const BatchHeader& header) {
      epochs_.assign(header.leader_epoch, header.base_offset);
    });
    // A power cut may take a segment's tail at the edge of a batch, and leave the next segment.
    const bool lost_its_tail = !is_last && !was_synced && segment.end() < next->first;
    if (bytes_cut > 0 || lost_its_tail) {
      remove_segments(next, segments_.end());
      return bytes_cut;
    }
    if (!is_last) segment.write_indexes();
  }
  return 0;
}

void Log::set_topic_id(const Uuid& id) {
  topic_id_ = id;
  platform_.disk.replace_later(folder_ + kTopicIdFile,
                               std::string(kTopicIdPreamble) + to_string(id));
}

void Log::save_epochs() { platform_.disk.replace_later(folder_ + kEpochFile, epochs_.format()); }

}  // namespace brokerlab
