// The kernel draws a random UUID at each boot: see random(4).
#include "shm/boot_id.h"

#include <fstream>
#include <stdexcept>

namespace brokerlab::shm {

std::string kernel_boot_id() {
  const std::string path = "/proc/sys/kernel/random/boot_id";
  std::string id;
  if (!(std::ifstream(path) >> id)) {
    throw std::runtime_error("cannot read " + path + ": mount /proc, or set BROKERLAB_BOOT_ID");
  }
  return id;
}

}  // namespace brokerlab::shm
