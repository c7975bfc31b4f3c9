// How far a load's reader has come, by the ledger.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

struct ReaderProgress {
  std::vector<RecordId> unread;  // In order.
  bool caught_up = true;  // On every partition, the reader has read past all of those records.
};

// It considers only the acknowledged writes that were sent before `sent_before`.
[[nodiscard]] ReaderProgress follow_reader(const std::string& ledger_folder, Instant sent_before);

}  // namespace brokerlab::lab
