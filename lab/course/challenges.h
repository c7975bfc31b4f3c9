// The files in the folder challenges/, which the build puts into the binary.
#pragma once
#include "lab/course/lessons.h"

namespace brokerlab::lab {

[[nodiscard]] std::vector<Lesson> challenges();

}  // namespace brokerlab::lab
