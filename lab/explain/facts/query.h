// A fact as it is typed, such as `isr:orders-0@1`, and its answer as it is shown.
#pragma once
#include <string>

#include "lab/cluster/fact.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

struct Query {
  const FactDefinition* fact = nullptr;
  Subject subject;
};

[[nodiscard]] Type fact_type();
[[nodiscard]] Query parse_query(const std::string& text);          // Throws BadUsage.
[[nodiscard]] bool names_a_fact(const std::string& text);          // It begins as a query does.
[[nodiscard]] std::string fact_usage(const FactDefinition& fact);  // "isr:TOPIC-P[@ID]"

// Throws Refused if there is no such topic or partition.
[[nodiscard]] Answer answer_query(Context& context, const Snapshot& cluster, const Query& query);

[[nodiscard]] std::string answer_text(const Answer& answer);
[[nodiscard]] Json answer_json(const Answer& answer);

}  // namespace brokerlab::lab
