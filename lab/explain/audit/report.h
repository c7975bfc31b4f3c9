// An audit in words and in JSON.
#pragma once
#include <string>

#include "lab/explain/audit/audit.h"

namespace brokerlab::lab {

[[nodiscard]] Output report_audit(const Console& console, const Audit& audit, Duration gap_min);

[[nodiscard]] std::string describe_outside_doubt(const std::string& topic, const TapNote& note);
// All that is lost or may be. It is empty if nothing is.
[[nodiscard]] std::string describe_verdict(const Audit& audit, const std::set<RecordId>& seen);
[[nodiscard]] std::string describe_unreadable(const Audit& audit);

// By their values: "4-9, 12, 15", or "'a', 'b'". The middle of a long list is left out.
[[nodiscard]] std::string name_records(const Ledger& ledger, const std::vector<RecordId>& ids);

}  // namespace brokerlab::lab
