// DescribeLogDirs: how much disk each of a broker's replicas takes.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct DescribeLogDirsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int64_t size = 0;
    std::int64_t offset_lag = 0;
    bool is_future = false;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.size);
      wire.field(self.offset_lag);
      wire.field(self.is_future);
    }
  };
  struct Folder {
    Error error = Error::kNone;
    std::string path;
    std::vector<Topic<Partition>> topics;
    std::int64_t total_bytes = -1;
    std::int64_t usable_bytes = -1;
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.path);
      wire.field(self.topics);
      if (wire.version() >= 4) wire.field(self.total_bytes);
      if (wire.version() >= 4) wire.field(self.usable_bytes);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<Folder> folders;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    if (wire.version() >= 3) wire.field(self.error);
    wire.field(self.folders);
  }
};

struct DescribeLogDirsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeLogDirs, .version_min = 0, .version_max = 4, .version_flexible = 2};
  using Response = DescribeLogDirsResponse;

  std::optional<std::vector<Topic<std::int32_t>>> topics;  // Null means all.
  static void describe(auto& wire, auto& self) { wire.field(self.topics); }
};

}  // namespace brokerlab::wire
