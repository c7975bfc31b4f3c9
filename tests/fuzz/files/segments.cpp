// Loading and recovering a log whose segments and indexes hold anything at all.
#include <algorithm>

#include "tests/fuzz/files/log_folder.h"

namespace brokerlab::fuzz {
namespace {

constexpr unsigned kCrashed = 1, kCompacted = 2, kUnmended = 4;

bool is_segment_file(const std::string& path) {
  return path.ends_with(".log") || path.ends_with("index");
}

void run_segments(std::string_view input) {
  const unsigned options = take_byte(input);
  std::vector<std::string> parts = split_parts(input);
  parts.resize(LogFolder::sample().size());
  LogFolder folder((options & kCompacted) != 0);
  auto part = parts.begin();
  for (const auto& [path, bytes] : LogFolder::sample()) {
    if (path == ".kafka_cleanshutdown" && (options & kCrashed) != 0) continue;
    if (path.ends_with(".log") && (options & kUnmended) == 0) mend_batches(*part);
    folder.put(path, is_segment_file(path) ? *part++ : bytes);
  }

  folder.start();
  static_cast<void>(folder.log().find_time(11));
  std::vector<std::string> served = folder.serve_all();
  for (const std::string& batch : served) {
    const auto holds_it = [&](const auto& file) { return file.find(batch) != std::string::npos; };
    require(std::ranges::any_of(parts, holds_it), "what is served was on the disk");
  }

  const Bytes batch = sample_batch();
  folder.log().append_as_leader(batch, LeaderEpoch{INT32_MAX});
  served.emplace_back(batch.view());
  folder.stop();
  folder.start();
  require(folder.serve_all() == served, "a recovered log takes a write, and loses no more");

  const Offset middle = parse_batch_header(served[served.size() / 2])->base_offset;
  folder.log().truncate_to(middle);
  served.resize(served.size() / 2);
  require(folder.serve_all() == served, "it can be truncated");
}

Seeds segment_seeds() {
  std::vector<std::string> parts;
  for (const auto& [path, bytes] : LogFolder::sample()) {
    if (is_segment_file(path)) parts.push_back(bytes);
  }
  Seeds seeds;
  for (unsigned options = 0; options < 2 * kUnmended; ++options) {
    seeds.push_back(with_byte(options, join_parts(parts)));
  }
  return seeds;
}

const Target kSegments("segments", run_segments, segment_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
