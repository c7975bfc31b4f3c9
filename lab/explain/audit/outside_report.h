// The audit of outside clients, in words and in JSON. A client id is a user's text.
#pragma once
#include <string>

#include "lab/explain/audit/audit.h"

namespace brokerlab::lab {

[[nodiscard]] std::string shown_client(std::string_view client_id);  // It is safe for a terminal.

// A line for each producer and reader. Each of these three is empty if there is nothing to say.
[[nodiscard]] std::string describe_outside_clients(const Console& console, const Audit& audit);
[[nodiscard]] std::string describe_outside_duplicates(const Audit& audit);
[[nodiscard]] std::string describe_uncounted(const Audit& audit);
[[nodiscard]] std::string describe_outside_loss(const std::string& topic, const WriteRange& range);

[[nodiscard]] Json outside_producers_json(const Audit& audit);
[[nodiscard]] Json outside_readers_json(const Audit& audit);
[[nodiscard]] Json ranges_json(const std::vector<WriteRange>& ranges);

}  // namespace brokerlab::lab
