// The release. The Makefile reads it from here too.
#pragma once

namespace brokerlab {

inline constexpr const char* kVersion = "1.2.0";

}  // namespace brokerlab
