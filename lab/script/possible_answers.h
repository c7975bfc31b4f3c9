// What the cluster says about a question before it is answered: which ids exist, and what "all of
// them" means.
#pragma once
#include <string>
#include <vector>

#include "lab/cluster/snapshot.h"
#include "lab/script/prediction.h"
#include "lab/script/source.h"

namespace brokerlab::lab {

// `fact` is what the question is about, such as "isr:orders-0".
void add_possible_answers(AnswerForm& form, const std::string& fact, const Snapshot& cluster);

// The lines between the question at `asked_at` and its `expect` may add nodes to the cluster.
void allow_nodes_to_come(AnswerForm& form, const std::vector<SourceLine>& lines, int asked_at);

}  // namespace brokerlab::lab
