#include "lab/explain/audit/retry_finder.h"

#include <algorithm>
#include <functional>

namespace brokerlab::lab {
namespace {

// These bound the memory. Past either, the number of duplicates is only a lower bound.
constexpr std::size_t kValuesComparedMax = 2'000'000;
constexpr std::size_t kUnansweredRecordsMax = 200'000;

std::size_t mix_hash(std::size_t hash, std::optional<std::string_view> text) {
  constexpr std::size_t kLargePrime = 1'000'000'007;
  return hash * kLargePrime + (text ? std::hash<std::string_view>{}(*text) : 1);
}

std::size_t hash_of_key_and_value(const Record& record) {
  return mix_hash(mix_hash(0, record.key), record.value);
}

std::size_t hash_of_content(std::int32_t partition, const Record& record) {
  std::size_t hash = mix_hash(record.timestamp, std::nullopt) + partition;
  hash = mix_hash(mix_hash(hash, record.key), record.value);
  for (const Record::Header& header : record.headers) {
    hash = mix_hash(mix_hash(hash, header.name), header.value);
  }
  return hash;
}

}  // namespace

RetryFinder::RetryFinder(const ClientNotes& notes) {
  std::vector<ClientRun> runs = notes.runs;
  std::ranges::sort(runs, {}, &ClientRun::from);
  for (ClientRun& run : runs) {
    const ClientSeries& series = notes.series[run.series];
    if (series.is_read != 0) continue;
    std::vector<Answered>& all = answered_[{series.partition, series.epoch}];
    if (!all.empty()) run.from = std::max(run.from, all.back().run.to);
    if (run.from < run.to) all.push_back({run, run.others == 0 ? &series : nullptr});
  }
}

const RetryFinder::Answered* RetryFinder::run_up_to(PartitionEpochKey key, Offset offset) const {
  const auto runs = answered_.find(key);
  if (runs == answered_.end()) return nullptr;
  const auto next = std::ranges::upper_bound(runs->second, offset, {},
                                             [](const Answered& each) { return each.run.from; });
  return next == runs->second.begin() ? nullptr : &*(next - 1);
}

void RetryFinder::add(std::int32_t partition, const BatchHeader& batch, const Record& record) {
  if (values_.size() < kValuesComparedMax) {
    values_.push_back(hash_of_key_and_value(record));
  } else {
    has_skipped_records_ = true;
  }
  const Answered* const answer = run_up_to({partition, batch.leader_epoch}, record.offset);
  if (answer == nullptr || answer->run.to <= record.offset) {
    if (unanswered_count_ == kUnansweredRecordsMax) return;
    ++unanswered_count_;
    std::vector<Unanswered>& tries = unanswered_[hash_of_content(partition, record)];
    if (tries.empty() || tries.back().batch != batch.base_offset) {
      tries.push_back({batch.base_offset, batch.leader_epoch});
    }
    ++tries.back().count;
  } else if (answer->series != nullptr && unanswered_count_ > 0) {
    claim_first_tries(*answer, hash_of_content(partition, record), record.offset);
  }
}

// There may have been several tries. Each was a batch of its own, so equal records in one batch are
// different records.
void RetryFinder::claim_first_tries(const Answered& answer, std::size_t content, Offset offset) {
  const auto found = unanswered_.find(content);
  if (found == unanswered_.end() || found->second.empty()) return;
  std::vector<Unanswered>& tries = found->second;
  const Unanswered first_try = tries.front();
  const std::int64_t copies = std::ssize(tries);
  for (Unanswered& each : tries) --each.count;
  std::erase_if(tries, [](const Unanswered& each) { return each.count == 0; });
  unanswered_count_ -= copies;

  const ClientSeries& series = *answer.series;
  const WriteRange* const last = retries_.empty() ? nullptr : &retries_.back().range;
  if (last == nullptr || last->partition != series.partition || last->to != offset ||
      last->epoch != series.epoch || last->broker != series.broker || last->acks != series.acks ||
      last->client != series.client.view()) {
    retries_.push_back({{.partition = series.partition,
                         .from = offset,
                         .epoch = series.epoch,
                         .broker = series.broker,
                         .client = std::string(series.client.view()),
                         .acks = series.acks},
                        first_try});
  }
  WriteRange& range = retries_.back().range;
  range.to = offset + 1;
  range.count += copies;
  range.last_acknowledged = answer.run.last;
}

void RetryFinder::report(const LogHistories& histories, OutsideAudit& audit) {
  std::int64_t known = 0;
  for (auto& [range, first_try] : retries_) {
    const Answered* const before = run_up_to({range.partition, first_try.epoch}, first_try.batch);
    range.first_written = before != nullptr ? before->run.began
                                            : histories.at(range.partition)
                                                  .writer_began(first_try.batch, first_try.epoch,
                                                                range.last_acknowledged);
    known += range.count;
    for (OutsideProducer& producer : audit.producers) {
      if (producer.client == range.client && producer.acks == range.acks) {
        producer.duplicated += range.count;
      }
    }
    audit.duplicates.push_back(range);
  }
  sort_ranges(audit.duplicates);
  std::ranges::sort(values_);
  const std::int64_t repeats = std::ssize(std::ranges::unique(values_));
  audit.may_have_more_duplicates = has_skipped_records_ || repeats != known;
}

}  // namespace brokerlab::lab
