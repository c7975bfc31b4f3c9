// An index of the journals' files. One pass over them makes a small record of each line, and a line
// is parsed only when a search needs it.
#pragma once
#include <memory>
#include <string>

#include "lab/cluster/logs.h"

namespace brokerlab::lab {

// `now` is the time on the lab's clock.
[[nodiscard]] std::unique_ptr<JournalIndex> index_journal_files(const std::string& folder,
                                                                Instant now);

}  // namespace brokerlab::lab
