// `course export`: prints the file of a built-in lesson or challenge, for a teacher to adapt.
#pragma once
#include "lab/cluster/context.h"
#include "lab/command/command.h"

namespace brokerlab::lab {

Output export_item(Context& context, const Arguments& arguments);

}  // namespace brokerlab::lab
