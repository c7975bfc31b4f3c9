#include "brokerd/log/log_manager.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/events/broker.h"
#include "brokerd/metadata/topic_name.h"
#include "brokerd/wire/describe_quorum.h"

namespace brokerlab {
namespace {

constexpr const char* kCleanStopFile = ".kafka_cleanshutdown";
constexpr const char* kHighWatermarkFile = "replication-offset-checkpoint";
constexpr const char* kRecoveryPointFile = "recovery-point-offset-checkpoint";
constexpr const char* kLogStartFile = "log-start-offset-checkpoint";
constexpr const char* kCompactedFile = "cleaner-offset-checkpoint";
constexpr const char* kChecksumsFile = "checkpoint-checksums";  // Not Kafka's.
constexpr std::string_view kDeletedSuffix = "-delete";

std::optional<TopicPartition> parse_log_folder_name(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto index = parse_integer(name.substr(dash + 1));
  if (!index || check_topic_name(name.substr(0, dash))) return std::nullopt;
  TopicPartition id{std::string(name.substr(0, dash)), static_cast<std::int32_t>(*index)};
  if (to_string(id) != name) return std::nullopt;
  return id;
}

std::string checksum_line(const std::string& name, std::string_view text) {
  return fmt::format("{} {}", name, crc32c(text));
}

Event recovery_event(const Log& log, std::int64_t bytes_cut, EventId cause) {
  return {.what = event::LogRecovered{.bytes_cut = bytes_cut, .log_end = log.end()},
          .cause = cause,
          .partition = log.id(),
          .text = fmt::format("Recovery cut {} torn or damaged bytes off {}, which now ends at "
                              "offset {}.",
                              bytes_cut, to_string(log.id()), log.end())};
}

}  // namespace

BrokerEpoch epoch_of_clean_stop(Disk& disk) {
  const std::string text = disk.read_file(kCleanStopFile).value_or("");
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || text.find("brokerEpoch") == text.npos) return kNoBrokerEpoch;
  const std::string number = text.substr(colon + 1, text.find('}', colon) - colon - 1);
  return BrokerEpoch{parse_integer(trim(number)).value_or(-1)};
}

LogManager::LogManager(Platform platform, Settings& settings)
    : platform_(platform),
      settings_(settings),
      periodic_checkpoint_(platform.clock),
      prompt_checkpoint_(platform.clock),
      flush_check_(platform.clock) {}

void LogManager::load(EventId cause) {
  Disk& disk = platform_.disk;
  const bool clean_stop = disk.read_file(kCleanStopFile).has_value();
  disk.remove(kCleanStopFile);
  const std::optional<std::string> checksums = disk.read_file(kChecksumsFile);
  PartitionOffsets starts = read_checkpoint(kLogStartFile, checksums);
  PartitionOffsets recovery_points = read_checkpoint(kRecoveryPointFile, checksums);
  PartitionOffsets high_watermarks = read_checkpoint(kHighWatermarkFile, checksums);
  PartitionOffsets compacted = read_checkpoint(kCompactedFile, checksums);
  for (const std::string& name : disk.list("")) {
    if (name.ends_with(kDeletedSuffix)) disk.remove(name);
    const auto id = parse_log_folder_name(name);
    if (!id) continue;
    if (settings_.mode() == ClusterMode::kKraft && id->topic == wire::kMetadataTopic) continue;
    auto log = std::make_unique<Log>(*id, settings_.topic(id->topic), platform_);
    const std::int64_t bytes_cut = log->load(
        {clean_stop, starts[*id], recovery_points[*id], high_watermarks[*id], compacted[*id]});
    if (bytes_cut > 0 && !disk.failure()) {
      platform_.journal.record(recovery_event(*log, bytes_cut, cause));
    }
    logs_[*id] = std::move(log);
  }
  // The marker must be permanently removed before the first append.
  if (clean_stop) disk.sync_later({""}, [] {});
  write_checkpoints();
  periodic_checkpoint_.repeat(settings_.period("replica.high.watermark.checkpoint.interval.ms"),
                              [this] { write_checkpoints(true); });
  flush_overdue_logs_after(settings_.milliseconds("log.initial.task.delay.ms"));
}

// Only this check looks at flush.ms. By default it runs once, half a minute after the start, and
// then never again: so flush.ms alone is of no use. Kafka: LogManager.flushDirtyLogs.
void LogManager::flush_overdue_logs_after(Duration delay) {
  flush_check_.start(delay, [this] {
    flush_overdue_logs_after(settings_.period("log.flush.scheduler.interval.ms"));
    for (const auto& [id, log] : logs_) log->flush_if_overdue();
  });
}

void LogManager::close(BrokerEpoch epoch) {
  periodic_checkpoint_.cancel();
  flush_check_.cancel();
  for (const auto& [id, log] : logs_) log->close();
  platform_.disk.finish_background_work();
  is_writing_ = false;
  write_checkpoints();
  platform_.disk.replace_later(kCleanStopFile,
                               fmt::format(R"({{"version":0,"brokerEpoch":{}}})", epoch));
  platform_.disk.finish_background_work();
}

Log* LogManager::find(const TopicPartition& id) {
  const auto log = logs_.find(id);
  return log == logs_.end() ? nullptr : log->second.get();
}

Log& LogManager::create(const TopicPartition& id) {
  auto& log = logs_[id] = std::make_unique<Log>(id, settings_.topic(id.topic), platform_);
  log->create();
  return *log;
}

void LogManager::remove(const TopicPartition& id) {
  if (logs_.erase(id) == 0) return;
  // The rename is atomic, so a crash cannot leave half a log under the old name.
  const std::string doomed = to_string(platform_.random.uuid()) + std::string(kDeletedSuffix);
  platform_.disk.rename(to_string(id), doomed);
  platform_.disk.remove(doomed);
  checkpoint_soon();
}

std::string LogManager::set_aside(const TopicPartition& id) {
  constexpr std::size_t kNameBytesMax = 255;
  std::string ending = fmt::format("-{}.", id.index);
  for (const std::uint8_t byte : platform_.random.uuid().bytes)
    ending += fmt::format("{:02x}", byte);
  ending += "-stray";
  std::string name = id.topic.substr(0, kNameBytesMax - ending.size()) + ending;
  logs_.erase(id);
  platform_.disk.rename(to_string(id), name);
  checkpoint_soon();
  return name;
}

void LogManager::checkpoint_soon() {
  prompt_checkpoint_.start(Duration::zero(), [this] { write_checkpoints(); });
}

// A folder that an earlier release left has no checksums.
PartitionOffsets LogManager::read_checkpoint(const std::string& name,
                                             const std::optional<std::string>& checksums) {
  const auto text = platform_.disk.read_file(name);
  written_[name] = text.value_or(format_offsets({}));
  if (!text) return {};
  auto offsets = parse_offsets(*text);
  const std::string line = '\n' + checksum_line(name, *text) + '\n';
  if (offsets && (!checksums || checksums->find(line) != std::string::npos)) return *offsets;
  platform_.journal.warn(offsets
                             ? fmt::format("{} is damaged, or else {} is. Its offsets count as 0.",
                                           name, kChecksumsFile)
                             : name + " is damaged. Its offsets count as 0.");
  written_[name].clear();  // Otherwise the next checksums would accept it.
  return {};
}

// One wrong digit could show uncommitted records, or delete committed ones. So the checksums go
// first, of both the old text and the new: a crash may leave either. One round runs at a time.
void LogManager::write_checkpoints(bool is_periodic) {
  must_write_again_ = is_writing_;
  if (is_writing_) return;
  std::vector<std::string> checksums;
  std::vector<std::string> due;
  const auto prepare = [&](const std::string& name, Offset (Log::*offset_of)() const) {
    PartitionOffsets offsets;
    for (const auto& [id, log] : logs_) {
      if (name == kCompactedFile && !log->config().compacts) continue;
      offsets.emplace_hint(offsets.end(), id, (*log.*offset_of)());
    }
    checksums.push_back(checksum_line(name, written_[name]));
    std::string text = format_offsets(offsets);
    if (text == written_[name]) return;
    checksums.push_back(checksum_line(name, text));
    written_[name] = std::move(text);
    due.push_back(name);
  };
  prepare(kRecoveryPointFile, &Log::recovery_point);
  prepare(kLogStartFile, &Log::start);
  prepare(kCompactedFile, &Log::compacted_to);
  prepare(kHighWatermarkFile, &Log::high_watermark);

  Disk& disk = platform_.disk;
  if (!due.empty()) disk.replace_later(kChecksumsFile, format_checkpoint(checksums));
  // Changed or not, as in Kafka: it finds a dead disk.
  if (is_periodic && (due.empty() || due.back() != kHighWatermarkFile)) {
    due.emplace_back(kHighWatermarkFile);
  }
  if (due.empty()) return;
  for (const std::string& name : due) disk.replace_later(name, written_[name]);
  is_writing_ = true;
  disk.sync_later({}, lifetime_.guard([this] {
    is_writing_ = false;
    if (must_write_again_) write_checkpoints();
  }));
}

}  // namespace brokerlab
