#include "lab/cluster/protocol/fetched_records.h"

#include <algorithm>
#include <set>

#include "brokerd/log/markers.h"

namespace brokerlab::lab {

Offset visit_fetched_records(const wire::FetchResponse::Partition& answer, Offset from,
                             const std::function<void(const Record&)>& visit) {
  using Aborted = wire::FetchResponse::AbortedTransaction;
  std::vector<Aborted> to_come = answer.aborted_transactions.value_or(std::vector<Aborted>{});
  std::ranges::sort(to_come, std::greater{}, &Aborted::first_offset);
  std::set<std::int64_t> skipped;  // The producers whose present transaction is aborted.
  Offset next = from;
  std::string_view rest = answer.records.view();
  while (const auto header = parse_intact_batch(rest)) {
    const std::string_view batch = rest.substr(0, header->size);
    rest.remove_prefix(header->size);
    next = header->end_offset();
    for (; !to_come.empty() && to_come.back().first_offset < next; to_come.pop_back())
      skipped.insert(to_come.back().producer_id);
    if (header->is_control()) {
      const auto marker = parse_marker(*header, batch);
      if (marker && !marker->commit) skipped.erase(header->producer_id);
      continue;
    }
    if (header->is_transactional() && skipped.contains(header->producer_id)) continue;
    RecordReader reader(*header, batch);
    while (const Record* record = reader.next()) {
      if (record->offset >= from) visit(*record);
    }
  }
  return next;
}

}  // namespace brokerlab::lab
