#include "lab/backends/process/migration_gate.h"

#include <future>

#include "tests/catch.h"

namespace brokerlab::lab {
namespace {

TEST_CASE("A Metadata response waits until every partition has left its old broker", "[clients]") {
  MigrationGate gate;
  for (int i = 0; i < 2; ++i) gate.read_debug_line("BRKMIGR", "t (sending PARTITION_LEAVE to 2)");
  gate.read_debug_line("BRKMIGR", "t (sending PARTITION_JOIN to 3)");
  gate.read_debug_line("TOPBRK", "t [0]: leaving broker");
  auto response = std::async(std::launch::async,
                             [&] { gate.read_debug_line("METADATA", "Received metadata"); });
  CHECK(response.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);
  gate.read_debug_line("TOPBRK", "t [1]: leaving broker");
  response.get();
}

}  // namespace
}  // namespace brokerlab::lab
