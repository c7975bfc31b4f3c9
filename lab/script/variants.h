// `run --with`: the values that a script is played with, and the damage that each run leaves.
#pragma once
#include <optional>
#include <vector>

#include "lab/cluster/context.h"
#include "lab/script/outcome.h"
#include "lab/script/script.h"

namespace brokerlab::lab {

inline constexpr std::size_t kVariantsMax = 16;

// One for each combination of the NAME=A,B in `options`; with none, one that pins nothing.
// Throws BadUsage, also if the script has no `let` of such a name. Only `mode` needs none.
[[nodiscard]] std::vector<Variables> variants_of(const Script& script,
                                                 const std::vector<std::string>& options);
// Nothing if the variant names no mode, or if `mode` is a variable of the script's own.
[[nodiscard]] std::optional<ClusterMode> mode_of_variant(const Script& script,
                                                         const Variables& variant);
[[nodiscard]] std::string variant_name(const Variables& variant);  // "acks=1"

// Nothing if there is no lab.
[[nodiscard]] std::optional<Damage> assess_damage(Context& context);

}  // namespace brokerlab::lab
