// Random numbers from the kernel.
#pragma once
#include <random>

#include "brokerd/seam/platform.h"

namespace brokerlab::io {

class SystemRandom : public Random {
 public:
  std::uint64_t next() override { return std::uint64_t{device_()} << 32 | device_(); }

 private:
  std::random_device device_;
};

}  // namespace brokerlab::io
