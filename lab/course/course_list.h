// `course list` and `course use`.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

// Both show the whole course. If a file is broken, they then throw BadUsage with its mistakes.
Output list_course(Context& context, const Arguments& arguments);
Output choose_course(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
