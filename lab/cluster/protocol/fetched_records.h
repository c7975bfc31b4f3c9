// The records that a consumer takes from the answer to a fetch. A broker sends markers and aborted
// records too, with a list of the aborted transactions. It is the client that leaves them out.
#pragma once
#include <functional>

#include "brokerd/log/records.h"
#include "brokerd/wire/fetch.h"

namespace brokerlab::lab {

// Visits the records from offset `from` on, and returns the offset to fetch next.
[[nodiscard]] Offset visit_fetched_records(const wire::FetchResponse::Partition& answer,
                                           Offset from,
                                           const std::function<void(const Record&)>& visit);

}  // namespace brokerlab::lab
