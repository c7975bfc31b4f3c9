// A lab's past in one file: its journals, and a summary of what its clients were told.
// docs/formats.md has the layout.
#pragma once
#include <map>

#include "lab/cluster/context.h"
#include "lab/cluster/timeline.h"
#include "lab/explain/replay/page_snapshot.h"

namespace brokerlab::lab {

inline constexpr std::size_t kRecordingBytesMax = std::size_t{256} << 20;

// What clients were told about one partition by one broker, in one stretch of time.
struct Traffic {
  Instant time;  // Of the last answer.
  TopicPartition partition;
  BrokerId broker = kNoBroker;  // None for failures and reads.
  std::int64_t acked = 0;
  std::int64_t failed = 0;
  std::int64_t read = 0;
  Offset written{0};    // That broker's log reached at least this offset.
  Offset committed{0};  // The high watermark reached at least this one.
  Duration wait{};      // The longest. It is not known for an outside client.
  // Only for an outside client. With acks=0, `acked` is what the broker received.
  std::optional<std::string> client;
  std::int16_t acks = -1;
};

struct Recording {
  Instant end;
  Duration session{};
  Duration stretch{};        // Of `traffic`.
  BrokerList voters;         // The controllers of a lab in KRaft mode, in order of id.
  bool is_combined = false;  // Each of them is a broker too.
  std::map<BrokerId, std::string> racks;
  Timeline events;
  std::vector<Traffic> traffic;  // In order of time.
  // As they were at the end:
  std::vector<std::pair<BrokerId, ReplicaView>> logs;
  std::map<std::string, std::int64_t> lost;  // By topic, where the audit could tell.
  std::map<std::string, std::vector<ProducerCounts>> producers;  // The outside ones, by topic.
};

[[nodiscard]] Recording take_recording(Context& context);

[[nodiscard]] std::string format_recording(const Recording& recording);
// Throws BadUsage, with what is wrong and where.
[[nodiscard]] Recording parse_recording(std::string_view text);
[[nodiscard]] bool is_recording(std::string_view text);  // It begins as one does.

}  // namespace brokerlab::lab
