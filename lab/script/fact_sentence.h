// A fact and its value as a sentence, for a lesson: "Partition orders-0 has no leader."
#pragma once
#include <string>

#include "brokerd/config/cluster_mode.h"
#include "lab/explain/facts/query.h"
#include "lab/script/prediction.h"

namespace brokerlab::lab {

// What kind of answer a question about this fact wants, such as "a broker id, or none".
[[nodiscard]] AnswerForm form_of_value(const Query& query, ClusterMode mode);

// `fact` is the query as it was written, such as "leader:orders-0".
[[nodiscard]] std::string fact_sentence(const std::string& fact, const Answer& answer,
                                        ClusterMode mode);
// The same as a part of a longer sentence: with no capital and no full stop.
[[nodiscard]] std::string fact_clause(const std::string& fact, const Answer& answer,
                                      ClusterMode mode);

}  // namespace brokerlab::lab
