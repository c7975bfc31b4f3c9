// How each of ctl's commands is done on a real cluster, with Kafka 3.9's tools and Linux's.
#pragma once
#include <string>

#include "lab/parser/parser.h"

namespace brokerlab::lab {

// A line for each command. "" for what only a lab can do, such as `expect`.
[[nodiscard]] std::string on_kafka(const Invocation& invocation);

}  // namespace brokerlab::lab
