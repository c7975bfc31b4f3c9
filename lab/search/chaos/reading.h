// How far a load's reader has come, by the ledger.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

struct Reading {
  std::vector<RecordId> unread;  // In order.
  bool caught_up = true;         // On every partition, it has read past all of those.
};

// Of the acknowledged writes that were sent before `sent_before`.
[[nodiscard]] Reading follow_reader(const std::string& ledger_folder, Instant sent_before);

}  // namespace brokerlab::lab
