// Message formats 0 and 1, which Produce carried before version 3. Kafka 3.9 converts them to a
// record batch as they arrive, and so does this.
#pragma once
#include <optional>
#include <string_view>

#include "brokerd/base/bytes.h"

namespace brokerlab {

// Nothing if the messages are damaged, or there are none.
[[nodiscard]] std::optional<Bytes> convert_message_set(std::string_view messages);

}  // namespace brokerlab
