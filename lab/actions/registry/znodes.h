// What the commands of the registry have in common.
#pragma once
#include <string>

#include "lab/cluster/context.h"
#include "lab/command/command.h"
#include "shm/tree.h"

namespace brokerlab::lab {

[[nodiscard]] Type path_type();
// The parameter PATH. A slash at its end is dropped, unless a number is to follow it.
[[nodiscard]] std::string path_argument(const Arguments& arguments, bool is_sequential = false);

// These two throw Refused, with ZooKeeper's name for the error and with what to do about it.
const shm::Node& require_node(const shm::Tree& tree, const std::string& path);
[[noreturn]] void refuse_write(const shm::Tree& tree, const shm::Op& op, shm::Code code);

void require_no_outage(const Snapshot& cluster);

}  // namespace brokerlab::lab
