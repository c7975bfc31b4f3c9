#include "tests/fuzz/files/log_folder.h"

namespace brokerlab::fuzz {

const std::map<std::string, std::string>& LogFolder::sample() {
  static const auto kFiles = [] {
    LogFolder folder;
    folder.start();
    for (int n = 0; n < 8; ++n) {
      folder.log().append_as_leader(sample_batch(0, n % 2), LeaderEpoch{n / 2 * 2});
    }
    folder.log().set_high_watermark(Offset{14});
    folder.stop();
    require(folder.log().summarize_segments().back().base == Offset{12}, "the sample is as told");
    std::map<std::string, std::string> files;
    for (const auto& [path, contents] : folder.drive_.files) files[path] = contents->bytes;
    return files;
  }();
  return kFiles;
}

void LogFolder::put(const std::string& path, const std::string& bytes) {
  drive_.files[path] = std::make_shared<sim::Drive::Contents>();
  drive_.files[path]->bytes = bytes;
}

void LogFolder::start() {
  logs_.reset();
  host_ = std::make_unique<sim::Host>(world_, BrokerId{1}, drive_);
  logs_ = std::make_unique<LogManager>(host_->platform(), settings_);
  logs_->load(EventId::kNone);
  host_->disk.finish_background_work();
}

std::vector<std::string> LogFolder::serve_all() {
  for (std::size_t halts_left = log().summarize_segments().size();; --halts_left, start()) {
    std::vector<std::string> batches = serve_until_halt();
    if (!host_->disk.failure()) return batches;
    require(halts_left > 0, "no segment halts the broker twice");
  }
}

std::vector<std::string> LogFolder::serve_until_halt() {
  require(log().start() <= log().high_watermark() && log().high_watermark() <= log().end(),
          "the high watermark is within the log");
  std::vector<std::string> batches;
  for (Offset at = log().start(); at < log().end();) {
    const Bytes batch = log().read(at, log().end(), 1, true);
    if (host_->disk.failure()) break;
    const auto header = parse_intact_batch(batch.view());
    require(header.has_value(), "only intact batches are served");
    require(header->end_offset() > at && (batches.empty() || header->base_offset >= at),
            "offsets rise");
    at = header->end_offset();
    batches.emplace_back(batch.view());
  }
  return batches;
}

}  // namespace brokerlab::fuzz
