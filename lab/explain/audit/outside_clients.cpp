#include "lab/explain/audit/outside_clients.h"

#include <algorithm>
#include <tuple>

namespace brokerlab::lab {
namespace {

// A run, or a part of one. All its offsets had the same fate, unless `is_exact` is false.
struct RunPart {
  const ClientSeries* series = nullptr;
  ClientRun run;
  LogHistory::Span span;
  std::int64_t missing = 0;  // How many of the client's records `span.absence` applies to.
  bool is_exact = true;

  // Two parts with the same key and the same offsets are about the same records.
  [[nodiscard]] auto key() const {
    return std::tuple(series->is_read, series->client.view(), series->acks, series->partition,
                      series->epoch, span.writer_began);
  }
};

// A joined run does not say which of its offsets were the client's. If only some of them are gone,
// the count of the missing is a lower bound. The last offset of a run is always the client's.
RunPart judge_joined_run(const ClientSeries& series, const ClientRun& run,
                         const std::vector<LogHistory::Span>& spans) {
  RunPart part{&series, run, spans.back()};
  const auto first_missing =
      std::ranges::find_if(spans, [](auto& span) { return span.absence.has_value(); });
  if (first_missing == spans.end()) return part;
  std::int64_t lost_offsets = 0;
  for (const LogHistory::Span& span : spans) {
    if (span.absence == Absence::kLost) lost_offsets += span.to - span.from;
  }
  const std::int64_t surely = spans.back().absence == Absence::kLost ? 1 : 0;
  part.missing = std::max(lost_offsets - run.others, surely);
  part.is_exact = lost_offsets == run.to - run.from;
  part.span.from = first_missing->from;
  part.span.absence = part.missing > 0 ? Absence::kLost : Absence::kUnexplained;
  return part;
}

std::vector<RunPart> split_runs(const ClientNotes& notes, LogHistories& histories) {
  std::vector<RunPart> parts;
  for (const ClientRun& run : notes.runs) {
    const ClientSeries& series = notes.series[run.series];
    const auto spans = histories[series.partition].follow(series.epoch, run);
    if (run.others > 0) {
      parts.push_back(judge_joined_run(series, run, spans));
      continue;
    }
    for (const LogHistory::Span& span : spans) {
      RunPart& part = parts.emplace_back(RunPart{&series, run, span, span.to - span.from});
      part.run.from = span.from;
      part.run.to = span.to;
    }
  }
  return parts;
}

// An idempotent producer that retries is told the same offsets again, perhaps by another broker,
// and a reader may fetch a record twice. Each record must count once.
std::vector<RunPart> without_repeats(std::vector<RunPart> parts) {
  std::ranges::sort(parts, {}, [](const RunPart& part) {
    return std::tuple(part.key(), part.run.from, part.run.began);
  });
  std::vector<RunPart> kept;
  for (RunPart& part : parts) {
    if (!kept.empty() && kept.back().key() == part.key() && part.run.from < kept.back().run.to) {
      if (part.run.to <= kept.back().run.to) continue;
      part.run.from = kept.back().run.to;
      part.run.others = std::min(part.run.others, part.run.to - part.run.from - 1);
      part.span.from = std::max(part.span.from, part.run.from);
      part.missing = std::min(part.missing, part.run.count());
    }
    kept.push_back(part);
  }
  return kept;
}

WriteRange range_of_part(const RunPart& part, Offset from, std::int64_t count) {
  const ClientSeries& series = *part.series;
  return {.partition = series.partition,
          .from = from,
          .to = part.run.to,
          .epoch = series.epoch,
          .broker = series.broker,
          .client = std::string(series.client.view()),
          .acks = series.acks,
          .count = count,
          .first_written = part.run.began,
          .last_acknowledged = part.run.last};
}

// Collects the parts that had one fate, and joins those that belong to one incident.
class RangeCollector {
 public:
  void add(const RunPart& part, Offset from, std::int64_t count, bool is_exact) {
    if (last_ == nullptr || last_->key() != part.key() ||
        last_->series->broker != part.series->broker) {
      ranges_.push_back(range_of_part(part, from, 0));
    }
    last_ = &part;
    WriteRange& range = ranges_.back();
    range.to = part.run.to;
    range.count += count;
    range.is_exact &= is_exact;
    range.first_written = std::min(range.first_written, part.run.began);
    range.last_acknowledged = std::max(range.last_acknowledged, part.run.last);
  }

  [[nodiscard]] std::vector<WriteRange> take() {
    sort_ranges(ranges_);
    return std::move(ranges_);
  }

 private:
  std::vector<WriteRange> ranges_;
  const RunPart* last_ = nullptr;
};

class OutsideJudge {
 public:
  explicit OutsideJudge(const std::map<std::int32_t, Offset>& high_watermarks)
      : high_watermarks_(high_watermarks) {}

  void judge_read(const RunPart& part) {
    OutsideReader& reader = readers_[part.series->client.view()];
    reader.read += part.run.count();
    if (!high_watermarks_.contains(part.series->partition)) {
      reader.may_have_lost_more = true;
    } else if (part.span.absence == Absence::kLost) {
      reader.taken_back += part.missing;
      reader.may_have_lost_more |= !part.is_exact;
      taken_back_.add(part, part.span.from, part.missing, part.is_exact);
    } else {
      reader.may_have_lost_more |= part.span.absence == Absence::kUnexplained;
    }
  }

  void judge_write(const RunPart& part) {
    const ClientSeries& series = *part.series;
    OutsideProducer& producer = producers_[{series.client.view(), series.acks}];
    producer.acked += part.run.count();
    audit_.writes.push_back(range_of_part(part, part.run.from, part.run.count()));
    const auto high_watermark = high_watermarks_.find(series.partition);
    if (high_watermark == high_watermarks_.end()) {
      producer.unavailable += part.run.count();
    } else if (part.span.absence == Absence::kLost) {
      producer.lost += part.missing;
      producer.may_have_lost_more |= !part.is_exact;
      losses_.add(part, part.span.from, part.missing, part.is_exact);
    } else if (part.span.absence == Absence::kUnexplained) {
      producer.may_have_lost_more = true;
      add_doubt(part);
    } else if (part.run.to > high_watermark->second) {
      const Offset from = std::max(part.run.from, high_watermark->second);
      const std::int64_t count = std::max<std::int64_t>(part.run.to - from - part.run.others, 1);
      producer.uncommitted += count;
      uncommitted_.add(part, from, count, part.run.others == 0 || from == part.run.from);
    }
  }

  [[nodiscard]] OutsideAudit finish() {
    for (auto& [key, producer] : producers_) {
      std::tie(producer.client, producer.acks) = key;
      audit_.producers.push_back(producer);
    }
    for (auto& [client, reader] : readers_) {
      reader.client = client;
      audit_.readers.push_back(reader);
    }
    std::ranges::stable_sort(audit_.producers, std::greater{}, &OutsideProducer::lost);
    std::ranges::stable_sort(audit_.readers, std::greater{}, &OutsideReader::taken_back);
    sort_ranges(audit_.writes);
    audit_.losses = losses_.take();
    audit_.uncommitted = uncommitted_.take();
    audit_.taken_back = taken_back_.take();
    for (const auto& [key, doubt] : doubts_) audit_.doubts.push_back(doubt);
    return std::move(audit_);
  }

 private:
  void add_doubt(const RunPart& part) {
    const ClientSeries& series = *part.series;
    const TapNote fresh{.partition = series.partition,
                        .epoch = series.epoch,
                        .from = part.run.from,
                        .began = part.run.began,
                        .broker = series.broker,
                        .kind = TapNote::Kind::kAcknowledgedOutside};
    TapNote& doubt =
        doubts_.try_emplace({series.partition, series.epoch, series.broker}, fresh).first->second;
    doubt.to = std::max(doubt.to, part.run.to);
    doubt.last = std::max(doubt.last, part.run.last);
  }

  const std::map<std::int32_t, Offset>& high_watermarks_;
  OutsideAudit audit_;
  std::map<std::pair<std::string_view, std::int16_t>, OutsideProducer> producers_;
  std::map<std::string_view, OutsideReader> readers_;
  std::map<std::tuple<std::int32_t, LeaderEpoch, BrokerId>, TapNote> doubts_;
  RangeCollector losses_, uncommitted_, taken_back_;
};

}  // namespace

std::int64_t OutsideAudit::total(std::int64_t OutsideProducer::*count) const {
  std::int64_t sum = 0;
  for (const OutsideProducer& producer : producers) sum += producer.acks == 0 ? 0 : producer.*count;
  return sum;
}

OutsideAudit audit_outside_clients(const ClientNotes& notes, LogHistories& histories,
                                   const std::map<std::int32_t, Offset>& high_watermarks) {
  const std::vector<RunPart> parts = without_repeats(split_runs(notes, histories));
  OutsideJudge judge(high_watermarks);
  for (const RunPart& part : parts) {
    part.series->is_read != 0 ? judge.judge_read(part) : judge.judge_write(part);
  }
  return judge.finish();
}

}  // namespace brokerlab::lab
