// A metadata record in words, for people.
#pragma once
#include <string>

#include "brokerd/kraft/metadata/cluster_image.h"

namespace brokerlab::kraft {

[[nodiscard]] std::string kind_of_record(
    const AnyRecord& record);  // Kafka's name: "PartitionChange".
[[nodiscard]] std::string record_in_words(const AppliedRecord& applied);  // One or two sentences.

}  // namespace brokerlab::kraft
