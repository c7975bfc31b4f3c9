#include "brokerd/log/log_cleaner.h"

#include <fmt/core.h>

#include "brokerd/base/counted.h"
#include "brokerd/events/replica.h"

namespace brokerlab {

LogCleaner::LogCleaner(Platform platform, const Settings& settings, LogManager& logs)
    : platform_(platform),
      settings_(settings),
      logs_(logs),
      retention_check_(platform.clock),
      producer_check_(platform.clock),
      compaction_check_(platform.clock) {
  retention_check_.repeat(settings.milliseconds("log.retention.check.interval.ms"),
                          [this] { apply_retention(); });
  producer_check_.repeat(settings.milliseconds("producer.id.expiration.check.interval.ms"),
                         [this] { forget_silent_producers(); });
  if (settings.flag("log.cleaner.enable")) compact_next();
}

void LogCleaner::apply_retention() {
  const Ages ages = platform_.clock.ages();
  for (const auto& [id, log] : logs_.logs()) {
    const auto [start, rule] =
        retained_from(log->summarize_segments(), log->high_watermark(), log->config(), ages);
    log->raise_start(start, rule);
  }
}

// How long a producer has been silent is judged by the timestamps in its own records, which may be
// old or missing.
void LogCleaner::forget_silent_producers() {
  const std::int64_t since_ms =
      platform_.clock.ages().timestamp_at_age(settings_.number("producer.id.expiration.ms"));
  for (const auto& [id, log] : logs_.logs()) {
    const std::int64_t count = log->producers().forget_silent_since(since_ms);
    if (count == 0) continue;
    platform_.journal.record(
        {.what = event::ProducersExpired{.producers = count},
         .partition = id,
         .text = fmt::format("This replica of {} forgets {} that had been silent for "
                             "producer.id.expiration.ms.",
                             to_string(id), counted(count, "idempotent producer"))});
  }
}

void LogCleaner::compact_next() {
  compaction_.reset();
  const LogManager::Logs& logs = logs_.logs();
  for (auto at = logs.upper_bound(compacted_last_); at != logs.end(); ++at) {
    const auto end = Compaction::worthwhile_end(*at->second, platform_.clock.ages());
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
