#include "lab/explain/replay/recording.h"

#include <algorithm>

#include "lab/cluster/lifecycle.h"
#include "lab/cluster/protocol/offsets_topic.h"
#include "lab/explain/audit/audit.h"
#include "lab/explain/replay/stopped_disks.h"

namespace brokerlab::lab {
namespace {

// A lab that has run longer gets longer stretches, so that a recording does not grow with its age.
constexpr std::int64_t kStretchesMax = 2000;

class TrafficSummary {
 public:
  TrafficSummary(std::string topic, Duration stretch)
      : topic_(std::move(topic)), stretch_(stretch) {}

  void add(const LedgerWrite& write, std::int16_t acks) {
    if (write.fate == Fate::kPending) return;
    const bool acked = write.fate == Fate::kAcked;
    Traffic& traffic = at(std::max(write.settled_at, write.sent_at), write.partition,
                          acked ? BrokerId{write.broker} : kNoBroker);
    ++(acked ? traffic.acked : traffic.failed);
    traffic.wait = std::max(traffic.wait, write.settled_at - write.sent_at);
    if (!acked) return;
    traffic.written = std::max(traffic.written, write.offset + 1);
    if (acks < 0) traffic.committed = std::max(traffic.committed, write.offset + 1);
  }

  void add_outside(const WriteRange& range, std::string_view client) {
    Traffic& traffic = at(range.last_acknowledged, range.partition, range.broker,
                          {{std::string(client), range.acks}});
    traffic.client = client;
    traffic.acks = range.acks;
    traffic.acked += range.count;
    traffic.written = std::max(traffic.written, range.to.value_or(Offset{0}));
    if (range.acks < 0) traffic.committed = traffic.written;
  }

  void add_read(const LedgerEntry& entry) {
    Traffic& traffic = at(entry.time, entry.partition, kNoBroker);
    ++traffic.read;
    traffic.committed = std::max(traffic.committed, entry.offset + 1);
  }

  void append_to(std::vector<Traffic>& all) const {
    for (const auto& [key, traffic] : stretches_) all.push_back(traffic);
  }

 private:
  using Outsider = std::optional<std::pair<std::string, std::int16_t>>;  // Its id and its acks.

  Traffic& at(Instant time, std::int32_t partition, BrokerId broker,
              const Outsider& outsider = {}) {
    Traffic& traffic =
        stretches_[{time.time_since_epoch() / stretch_, partition, broker, outsider}];
    traffic.time = std::max(traffic.time, time);
    traffic.partition = {topic_, partition};
    traffic.broker = broker;
    return traffic;
  }

  std::string topic_;
  Duration stretch_;
  std::map<std::tuple<std::int64_t, std::int32_t, BrokerId, Outsider>, Traffic> stretches_;
};

void add_traffic(Context& context, const std::string& topic, Recording& recording) {
  const Audit audit = take_audit(context, topic);
  TrafficSummary summary(topic, recording.stretch);
  for (const auto& [number, run] : audit.ledger) {
    for (const LedgerWrite& write : run.writes) summary.add(write, run.header.acks);
  }
  for_each_entry(audit.ledger_folder, [&](const RunHeader&, const LedgerEntry& entry) {
    if (entry.kind == LedgerEntry::Kind::kRead) summary.add_read(entry);
  });
  const std::vector<ProducerCounts> producers = producers_to_draw(audit.outside);
  for (const WriteRange& range : audit.outside.writes) {
    const bool is_named = std::ranges::any_of(producers, [&](const ProducerCounts& producer) {
      return producer.client == range.client && producer.acks == range.acks;
    });
    summary.add_outside(range, is_named ? std::string_view(range.client) : kOtherClients);
  }
  if (!producers.empty()) recording.producers[topic] = producers;
  summary.append_to(recording.traffic);
  if (const auto lost = audit.lost()) recording.lost[topic] = *lost;
}

}  // namespace

Recording take_recording(Context& context) {
  Snapshot cluster = context.snapshot();
  const LabSettings& settings = context.lifecycle().settings();
  Recording recording{.session = context.units().session,
                      .voters = settings.controllers,
                      .is_combined = settings.combined};
  recording.stretch =
      std::max(std::clamp<Duration>(recording.session / 12, Milliseconds(50), Milliseconds(500)),
               cluster.now.time_since_epoch() / kStretchesMax);
  for (const auto& [name, topic] : cluster.topics) {
    if (has_writes_to_audit(context, topic.id)) add_traffic(context, name, recording);
  }
  std::ranges::stable_sort(recording.traffic, {}, &Traffic::time);
  cluster = context.snapshot();
  recording.events = TimelineReader(context).read();
  OffsetsTopicFilter().apply(recording.events);
  recording.end = context.now();
  StoppedDisks disks;
  for (const JournalEntry& entry : recording.events) disks.take(entry);
  const BrokerList unsure = disks.correct(cluster);
  for (const BrokerStatus& broker : cluster.brokers) {
    if (broker.rack) recording.racks[broker.id] = *broker.rack;
    const std::optional<BrokerView>& view = broker.view ? broker.view : broker.last_view;
    if (!view || contains(unsure, broker.id)) continue;
    for (const ReplicaView& log : view->replicas) recording.logs.emplace_back(broker.id, log);
  }
  return recording;
}

}  // namespace brokerlab::lab
