#include "brokerd/log/log_manager.h"

#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "brokerd/metadata/topic_name.h"

namespace brokerlab {
namespace {

constexpr const char* kCleanStopFile = ".kafka_cleanshutdown";
constexpr const char* kHighWatermarkFile = "replication-offset-checkpoint";
constexpr const char* kRecoveryPointFile = "recovery-point-offset-checkpoint";
constexpr const char* kLogStartFile = "log-start-offset-checkpoint";
constexpr const char* kCompactedFile = "cleaner-offset-checkpoint";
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

Event recovery_event(const Log& log, std::int64_t bytes_cut, EventId cause) {
  return {.kind = "log-recovered",
          .cause = cause,
          .partition = log.id(),
          .text = fmt::format("Recovery cut {} torn or damaged bytes off {}, which now ends at "
                              "offset {}.",
                              bytes_cut, to_string(log.id()), log.end()),
          .facts = {{"bytes_cut", bytes_cut}, {"log_end", raw(log.end())}}};
}

}  // namespace

LogManager::LogManager(Platform platform, Settings& settings)
    : platform_(platform),
      settings_(settings),
      periodic_checkpoint_(platform.clock),
      prompt_checkpoint_(platform.clock) {}

void LogManager::load(EventId cause) {
  Disk& disk = platform_.disk;
  const bool clean_stop = disk.read_file(kCleanStopFile).has_value();
  disk.remove(kCleanStopFile);
  PartitionOffsets starts = read_checkpoint(kLogStartFile);
  PartitionOffsets recovery_points = read_checkpoint(kRecoveryPointFile);
  PartitionOffsets high_watermarks = read_checkpoint(kHighWatermarkFile);
  PartitionOffsets compacted = read_checkpoint(kCompactedFile);
  for (const std::string& name : disk.list("")) {
    if (name.ends_with(kDeletedSuffix)) disk.remove(name);
    const auto id = parse_log_folder_name(name);
    if (!id) continue;
    auto log = std::make_unique<Log>(*id, settings_.topic(id->topic), platform_);
    const std::int64_t bytes_cut = log->load(
        {clean_stop, starts[*id], recovery_points[*id], high_watermarks[*id], compacted[*id]});
    if (bytes_cut > 0 && !disk.failure()) {
      platform_.journal.record(recovery_event(*log, bytes_cut, cause));
    }
    logs_[*id] = std::move(log);
  }
  // The marker must be gone for good before the first append.
  if (clean_stop) disk.sync_later({""}, [] {});
  write_checkpoints();
  periodic_checkpoint_.repeat(
      settings_.milliseconds("replica.high.watermark.checkpoint.interval.ms"), [this] {
        written_.erase(kHighWatermarkFile);  // Changed or not, as in Kafka: it finds a dead disk.
        write_checkpoints();
      });
}

void LogManager::close(BrokerEpoch epoch) {
  periodic_checkpoint_.cancel();
  for (const auto& [id, log] : logs_) log->close();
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

void LogManager::checkpoint_soon() {
  prompt_checkpoint_.start(Duration::zero(), [this] { write_checkpoints(); });
}

PartitionOffsets LogManager::read_checkpoint(const std::string& name) {
  const auto text = platform_.disk.read_file(name);
  written_[name] = text.value_or(format_offsets({}));
  const auto offsets = parse_offsets(written_[name]);
  if (!offsets) platform_.journal.warn(name + " is damaged. Its offsets count as 0.");
  return offsets.value_or(PartitionOffsets{});
}

void LogManager::write_checkpoints() {
  const auto write = [&](const std::string& name, Offset (Log::*offset_of)() const) {
    PartitionOffsets offsets;
    for (const auto& [id, log] : logs_) {
      if (name == kCompactedFile && !log->config().compacts) continue;
      offsets.emplace_hint(offsets.end(), id, (*log.*offset_of)());
    }
    std::string text = format_offsets(offsets);
    if (text == written_[name]) return;
    written_[name] = text;
    platform_.disk.replace_later(name, std::move(text));
  };
  write(kRecoveryPointFile, &Log::recovery_point);
  write(kLogStartFile, &Log::start);
  write(kCompactedFile, &Log::compacted_to);
  write(kHighWatermarkFile, &Log::high_watermark);
}

}  // namespace brokerlab
