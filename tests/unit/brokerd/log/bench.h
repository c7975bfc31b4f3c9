// One log in a log folder on a simulated disk, with the process around it.
#pragma once
#include <memory>

#include "brokerd/log/log_manager.h"
#include "brokerd/log/records.h"
#include "lab/backends/sim/world.h"
#include "tests/unit/property.h"

namespace brokerlab::test {

// With one record for each value. Each value is at a time of its own, from `header`'s on.
inline Bytes batch_of(const std::vector<std::string>& values, BatchHeader header = {}) {
  std::vector<Record> records;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    records.push_back(
        {Offset{i}, std::max<std::int64_t>(header.base_timestamp, 0) + i, std::nullopt, values[i]});
  }
  return build_batch(header, records);
}

using Values = std::map<Offset, std::string>;

class Bench {
 public:
  explicit Bench(Properties properties = {}, int seed = 1)
      : world(seed), settings(std::move(properties)) {
    start();
  }

  Log& log() { return *logs_->find({"t", 0}); }
  Offset append(const Bytes& batch, int epoch = 0) {
    return log().append_as_leader(batch, LeaderEpoch{epoch}).base_offset;
  }
  // Lets timers and the disk's background work run.
  void wait(Duration span = 1s) {
    host->loop.run([] {});
    world.scheduler.run_for(span);
  }

  // As a client would, batch by batch.
  Values read_all() {
    Values values;
    for (Offset at = log().start(); at < log().end();) {
      const Bytes batch = log().read(at, log().end(), 1, true);
      const BatchHeader header = parse_intact_batch(batch.view()).value();
      at = header.end_offset();
      RecordReader reader(header, batch.view());
      while (const Record* record = reader.next()) {
        values[record->offset] = record->value.value_or("");
      }
    }
    return values;
  }

  void stop() { logs_->close(BrokerEpoch{1}); }
  // Whatever process there was is killed.
  void start() {
    logs_.reset();
    host = std::make_unique<sim::Host>(world, BrokerId{1}, drive);
    logs_ = std::make_unique<LogManager>(host->platform(), settings);
    logs_->load(EventId::kNone);
    if (logs_->logs().empty()) logs_->create({"t", 0});
  }

  std::string& file(const std::string& path) { return drive.files.at(path)->bytes; }
  std::string& segment(int base) { return file("t-0/" + offset_file_name(Offset{base}, ".log")); }
  std::string segment_bases() {
    std::string text;
    for (const SegmentSummary& each : log().summarize_segments()) {
      text += (text.empty() ? "" : " ") + std::to_string(raw(each.base));
    }
    return text;
  }
  LogManager& logs() { return *logs_; }

  sim::World world;
  Settings settings;
  sim::Drive drive;
  std::unique_ptr<sim::Host> host;

 private:
  std::unique_ptr<LogManager> logs_;
};

}  // namespace brokerlab::test
