// The audit of clients from outside the lab. They keep no ledger, so it checks the brokers' notes
// of what each client id was told against the history of each log. No I/O.
#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "brokerd/seam/client_book.h"
#include "lab/explain/audit/log_history.h"
#include "lab/explain/audit/write_range.h"

namespace brokerlab::lab {

// The writes of one client id with one acks setting.
struct OutsideProducer {
  std::string client;
  std::int16_t acks = -1;
  std::int64_t acked =
      0;  // With acks=0 nothing is acknowledged, and this is what leaders appended.
  std::int64_t lost = 0;
  bool may_have_lost_more = false;
  std::int64_t unavailable = 0;
  std::int64_t uncommitted = 0;
  std::int64_t duplicated = 0;  // Only the copies that are known to come from a retry.

  [[nodiscard]] bool is_lost_known() const { return !may_have_lost_more && unavailable == 0; }
};

struct OutsideReader {
  std::string client;
  std::int64_t read = 0;  // Offsets that a broker sent to it. One that was sent twice counts once.
  std::int64_t taken_back = 0;
  bool may_have_lost_more = false;
};

struct OutsideAudit {
  std::vector<OutsideProducer> producers;  // Both have those who lost most first.
  std::vector<OutsideReader> readers;
  // Each is in the order of `sort_ranges`.
  std::vector<WriteRange> writes;  // All that was acknowledged, in short stretches of time.
  std::vector<WriteRange> losses;
  std::vector<WriteRange> uncommitted;
  std::vector<WriteRange> taken_back;  // Here the client is the reader, and the broker served it.
  std::vector<WriteRange> duplicates;  // See RetryFinder.
  // Acknowledged records of which it is unknown whether they were lost or removed.
  std::vector<TapNote> doubts;
  bool may_have_more_duplicates = false;

  // The sum over all producers that get acknowledgements.
  [[nodiscard]] std::int64_t total(std::int64_t OutsideProducer::*count) const;
};

using LogHistories = std::map<std::int32_t, LogHistory>;

// `high_watermarks` has each partition that could be read.
[[nodiscard]] OutsideAudit audit_outside_clients(
    const ClientNotes& notes, LogHistories& histories,
    const std::map<std::int32_t, Offset>& high_watermarks);

}  // namespace brokerlab::lab
