// Which conclusions the picture must not draw yet, because the lesson is still going to ask for
// them.
#pragma once
#include <string>
#include <vector>

#include "lab/script/script.h"

namespace brokerlab::lab {

// "lost" stands for the count of lost writes, and "belief" for a broker that wrongly believes that
// it leads. Once the lesson has told one, it is shown until the section ends or asks for it again.
[[nodiscard]] std::vector<std::string> held_back(const Script& script, std::size_t lines_played);

}  // namespace brokerlab::lab
