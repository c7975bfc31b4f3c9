#include "lab/explain/audit/gaps.h"

#include <algorithm>

namespace brokerlab::lab {
namespace {

// A time throughout which some producer wanted an answer.
struct Effort {
  Instant start;
  Instant end;
  bool ongoing = false;
};

struct PartitionHistory {
  std::vector<Effort> efforts;
  std::vector<Instant> acks;
  std::vector<Instant> failures;
};

void add_run_to_histories(std::map<std::int32_t, PartitionHistory>& histories, const LedgerRun& run,
                          Instant now, Duration length_min) {
  struct Current {
    Effort effort;
    bool last_failed = false;
  };
  std::map<std::int32_t, Current> currents;
  const auto finish = [&](std::int32_t partition, const Effort& effort) {
    if (effort.end - effort.start < length_min) return;
    histories[partition].efforts.push_back(effort);
  };
  for (const LedgerWrite& write : run.writes) {
    const bool failed = write.fate == Fate::kFailed;
    const bool pending = write.fate == Fate::kPending;
    if (!pending) {
      PartitionHistory& history = histories[write.partition];
      (failed ? history.failures : history.acks).push_back(write.settled_at);
    }
    const Effort fresh{write.sent_at, write.sent_at};
    auto& [effort, last_failed] = currents.try_emplace(write.partition, fresh).first->second;
    // A producer that fails at once and tries again a little later has not got through meanwhile.
    if (write.sent_at > effort.end && !last_failed) {
      finish(write.partition, std::exchange(effort, fresh));
    }
    effort.end = std::max(effort.end, pending ? now : write.settled_at);
    effort.ongoing |= pending;
    last_failed = failed;
  }
  for (auto& [partition, current] : currents) {
    if (current.last_failed && run.open) current.effort = {current.effort.start, now, true};
    finish(partition, current.effort);
  }
}

std::vector<Effort> merge_efforts(std::vector<Effort> efforts) {
  std::ranges::sort(efforts, {}, &Effort::start);
  std::vector<Effort> merged;
  for (const Effort& effort : efforts) {
    if (merged.empty() || effort.start > merged.back().end) merged.push_back(effort);
    merged.back().end = std::max(merged.back().end, effort.end);
    merged.back().ongoing |= effort.ongoing;
  }
  return merged;
}

// Every acknowledgement within an effort ends one gap and begins the next.
void cut_into_gaps(std::vector<Gap>& gaps, std::int32_t partition, PartitionHistory& history,
                   Duration length_min) {
  std::ranges::sort(history.acks);
  std::ranges::sort(history.failures);
  const auto consider = [&](Instant start, Instant end, bool ongoing) {
    if (end - start < length_min) return;
    const std::int64_t failed = std::ranges::upper_bound(history.failures, end) -
                                std::ranges::lower_bound(history.failures, start);
    gaps.push_back({partition, start, end, failed, ongoing});
  };
  for (const Effort& effort : merge_efforts(std::move(history.efforts))) {
    Instant start = effort.start;
    for (auto ack = std::ranges::upper_bound(history.acks, start);
         ack != history.acks.end() && *ack <= effort.end; ++ack) {
      consider(std::exchange(start, *ack), *ack, false);
    }
    consider(start, effort.end, effort.ongoing);
  }
}

}  // namespace

std::vector<Gap> find_gaps(const Ledger& ledger, Instant now, Duration length_min) {
  std::map<std::int32_t, PartitionHistory> histories;
  for (const auto& [number, run] : ledger) add_run_to_histories(histories, run, now, length_min);
  std::vector<Gap> gaps;
  for (auto& [partition, history] : histories) cut_into_gaps(gaps, partition, history, length_min);
  std::ranges::stable_sort(gaps, {}, &Gap::start);
  return gaps;
}

}  // namespace brokerlab::lab
