#include "lab/explain/audit/write_range.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "brokerd/seam/tap.h"

namespace brokerlab::lab {
namespace {

bool have_same_origin(const WriteRange& left, const WriteRange& right) {
  return std::tie(left.partition, left.epoch, left.broker, left.acks) ==
         std::tie(right.partition, right.epoch, right.broker, right.acks);
}

void append_range(WriteRange& range, const WriteRange& next) {
  range.to = next.to;
  range.count += next.count;
  range.last_acknowledged = std::max(range.last_acknowledged, next.last_acknowledged);
  range.records.insert(range.records.end(), next.records.begin(), next.records.end());
}

// True if the run had a write to the same partition acknowledged between these two. That write had
// another fate, so the two belong to different incidents.
bool has_other_fate_between(const LedgerRun& run, std::int64_t before, std::int64_t after) {
  const std::int32_t partition = run.writes[after].partition;
  return std::any_of(run.writes.begin() + before + 1, run.writes.begin() + after,
                     [&](const LedgerWrite& write) {
                       return write.partition == partition && write.fate == Fate::kAcked;
                     });
}

// Several runs of `produce` in a row make one range, if each begins where the last one ended.
std::vector<WriteRange> join_adjacent_ranges(std::vector<WriteRange> ranges) {
  std::vector<WriteRange> joined;
  for (WriteRange& next : ranges) {
    if (!joined.empty() && have_same_origin(joined.back(), next) && next.from &&
        joined.back().to == next.from) {
      append_range(joined.back(), next);
    } else {
      joined.push_back(std::move(next));
    }
  }
  return joined;
}

}  // namespace

std::vector<WriteRange> ranges_of_own_writes(const Ledger& ledger, const std::vector<RecordId>& ids,
                                             const EpochOfWrite& epoch_of) {
  std::vector<WriteRange> ranges;
  std::map<std::pair<std::int64_t, std::int32_t>, std::size_t> latest;  // By run and partition.
  for (const RecordId& id : ids) {
    const LedgerRun& run = ledger.at(id.run);
    const LedgerWrite& write = run.writes[id.index];
    WriteRange single{.partition = write.partition,
                      .broker = BrokerId{write.broker},
                      .client = kClientId,
                      .acks = run.header.acks,
                      .count = 1,
                      .first_written = write.sent_at,
                      .last_acknowledged = write.settled_at,
                      .records = {id}};
    if (write.offset != kNoOffset) {
      single.from = write.offset;
      single.to = write.offset + 1;
      single.epoch = epoch_of(write);
    }
    const auto [place, is_first] = latest.try_emplace({id.run, write.partition}, ranges.size());
    if (!is_first) {
      WriteRange& range = ranges[place->second];
      if (have_same_origin(range, single) && range.to <= single.from &&
          !has_other_fate_between(run, range.records.back().index, id.index)) {
        append_range(range, single);
        continue;
      }
    }
    place->second = ranges.size();
    ranges.push_back(std::move(single));
  }
  sort_ranges(ranges);
  return join_adjacent_ranges(std::move(ranges));
}

void sort_ranges(std::vector<WriteRange>& ranges) {
  std::ranges::stable_sort(ranges, {}, [](const WriteRange& range) {
    return std::pair(range.partition, range.first_written);
  });
}

}  // namespace brokerlab::lab
