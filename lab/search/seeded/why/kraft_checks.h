// When each claim about a cluster in KRaft mode is true.
#pragma once
#include <optional>

#include "lab/search/seeded/why/truth.h"

namespace brokerlab::sim {

[[nodiscard]] bool holds_of_kraft(const Truth& truth, const lab::claim::OfKraft& that);
[[nodiscard]] std::optional<Trouble> kraft_trouble_in(const lab::claim::OfKraft& that);

}  // namespace brokerlab::sim
