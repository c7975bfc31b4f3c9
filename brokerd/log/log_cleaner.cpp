#include "brokerd/log/log_cleaner.h"

namespace brokerlab {

LogCleaner::LogCleaner(Platform platform, const Settings& settings, LogManager& logs)
    : platform_(platform),
      settings_(settings),
      logs_(logs),
      retention_check_(platform.clock),
      compaction_check_(platform.clock) {
  retention_check_.repeat(settings.milliseconds("log.retention.check.interval.ms"),
                          [this] { apply_retention(); });
  if (settings.flag("log.cleaner.enable")) compact_next();
}

void LogCleaner::apply_retention() {
  const std::int64_t now_ms = platform_.clock.unix_time_ms();
  const std::int64_t producers_expire_ms = settings_.number("producer.id.expiration.ms");
  for (const auto& [id, log] : logs_.logs()) {
    log->raise_start(
        retained_from(log->summarize_segments(), log->high_watermark(), log->config(), now_ms));
    log->producers().forget_silent_since(now_ms - producers_expire_ms);
  }
}

void LogCleaner::compact_next() {
  compaction_.reset();
  const LogManager::Logs& logs = logs_.logs();
  for (auto at = logs.upper_bound(compacted_last_); at != logs.end(); ++at) {
    const auto end = Compaction::worthwhile_end(*at->second, platform_.clock.unix_time_ms());
    if (!end) continue;
    compacted_last_ = at->first;
    compaction_.emplace(*at->second, *end, platform_, [this] { compact_next(); });
    return;
  }
  compacted_last_ = {};
  compaction_check_.start(settings_.milliseconds("log.cleaner.backoff.ms"),
                          [this] { compact_next(); });
}

}  // namespace brokerlab
