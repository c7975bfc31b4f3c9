// What the audit says about transactions.
#pragma once
#include "lab/explain/audit/audit.h"

namespace brokerlab::lab {

// Each is empty if there is nothing to say.
[[nodiscard]] std::string describe_transactions(const Console& console, const Audit& audit);
[[nodiscard]] std::string describe_torn(const Audit& audit);

[[nodiscard]] Json transactions_json(const Audit& audit);

}  // namespace brokerlab::lab
