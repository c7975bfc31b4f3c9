#include "lab/backends/process/consumer.h"

#include <algorithm>

#include "brokerd/base/text.h"
#include "lab/backends/process/process_clock.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {
namespace {

constexpr int kRecordsPerPollMax = 10'000;
constexpr Milliseconds kLeaveGroupWaitMax{3000};

using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, void (*)(rd_kafka_topic_partition_list_t*)>;

Properties consumer_settings(const ClientOptions& options, bool follows, bool frozen) {
  const int session_ms = std::min(in_milliseconds(options.units.session), 60'000);
  // On a frozen clock even the shortest wait never ends.
  const int wait_ms = follows ? session_ms / 12 : frozen ? 0 : 1;
  Properties settings{
      {"auto.offset.reset", "earliest"},
      {"enable.partition.eof", "true"},
      {"check.crcs", "true"},
      {"isolation.level", options.reads_committed ? "read_committed" : "read_uncommitted"},
      {"fetch.wait.max.ms", std::to_string(wait_ms)},
      {"socket.timeout.ms", std::to_string(std::max(session_ms, 1100))},
      // Otherwise a full queue makes librdkafka pause for a second.
      {"queued.min.messages", "10000000"}};
  if (options.group.empty()) return settings;
  settings.insert(
      {{"group.id", options.group},
       // By default a record counts as done when it is handed to us, even if we then cannot print
       // it.
       {"enable.auto.offset.store", "false"},
       {"session.timeout.ms", std::to_string(in_milliseconds(member_session(options.units)))},
       {"heartbeat.interval.ms", std::to_string(std::max(session_ms / 6, 1))},
       {"auto.commit.interval.ms", std::to_string(std::max(session_ms / 3, 10))}});
  return settings;
}

std::optional<std::string_view> nullable_view(const void* bytes, std::size_t size) {
  if (bytes == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(bytes), size);
}

std::optional<RecordId> id_of_message(const rd_kafka_message_t& message) {
  rd_kafka_headers_t* headers = nullptr;
  const void* text = nullptr;
  std::size_t size = 0;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR ||
      rd_kafka_header_get_last(headers, kRecordIdHeader, &text, &size) !=
          RD_KAFKA_RESP_ERR_NO_ERROR) {
    return std::nullopt;
  }
  return parse_record_id(nullable_view(text, size).value_or(""));
}

// After a loss another record may be at the same offset. Reading that record must not count as
// reading the old one again.
RecordId outside_id(const Record& record) {
  const std::uint32_t time = crc32c(std::to_string(record.timestamp));
  return {0, time ^ (crc32c(record.key.value_or("")) << 1) ^ crc32c(record.value.value_or(""))};
}

// A message that is left in a partition's queue holds a reference to that partition. When
// librdkafka 2.0 shuts down, it waits for ever for such a reference.
void drain_and_destroy(rd_kafka_queue_t* queue) {
  if (queue == nullptr) return;
  while (rd_kafka_message_t* message = rd_kafka_consume_queue(queue, 0)) {
    rd_kafka_message_destroy(message);
  }
  rd_kafka_queue_destroy(queue);
}

}  // namespace

Consumer::Consumer(Context& context, LedgerWriter& ledger, const ClientOptions& options,
                   std::set<std::int32_t> partitions, bool follows)
    : context_(context),
      ledger_(ledger),
      in_group_(!options.group.empty()),
      follows_(follows),
      joining_(in_group_),
      stall_(options.units.session / 4),
      heard_at_(real_time()),
      partitions_(std::move(partitions)),
      unfinished_(partitions_),
      client_(context, options, consumer_settings(options, follows, context.clock().frozen()),
              nullptr) {
  if (in_group_) {
    queue_ = rd_kafka_queue_get_consumer(client_.handle());
    const PartitionList topics(rd_kafka_topic_partition_list_new(1),
                               rd_kafka_topic_partition_list_destroy);
    rd_kafka_topic_partition_list_add(topics.get(), options.topic.c_str(), RD_KAFKA_PARTITION_UA);
    rd_kafka_subscribe(client_.handle(), topics.get());
    return;
  }
  queue_ = rd_kafka_queue_new(client_.handle());
  // Offset 0 saves asking where the log starts. If it starts later, the client is told so.
  for (const std::int32_t partition : partitions_) {
    rd_kafka_consume_start_queue(client_.topic(), partition, 0, queue_);
  }
}

Consumer::~Consumer() {
  if (in_group_) {
    leave_group();
  } else {
    for (const std::int32_t index : partitions_) rd_kafka_consume_stop(client_.topic(), index);
  }
  drain_and_destroy(queue_);
  for (const std::int32_t index : partitions_) {
    const char* const topic = rd_kafka_topic_name(client_.topic());
    drain_and_destroy(rd_kafka_queue_get_partition(client_.handle(), topic, index));
  }
}

// The last commit and the LeaveGroup request need a coordinator, and we do not wait long for one.
void Consumer::leave_group() {
  if (rd_kafka_error_t* error = rd_kafka_consumer_close_queue(client_.handle(), queue_)) {
    return rd_kafka_error_destroy(error);
  }
  const Duration deadline = real_time() + kLeaveGroupWaitMax;
  while (rd_kafka_consumer_closed(client_.handle()) == 0 && real_time() < deadline) {
    // We do not use rd_kafka_queue_poll_callback, because it aborts if it meets a record that we
    // have left unread.
    if (rd_kafka_message_t* unread = rd_kafka_consume_queue(queue_, 10)) {
      rd_kafka_message_destroy(unread);
    }
  }
}

bool Consumer::poll(Duration wait, const OnRecord& on_record) {
  bool progressed = false;
  int wait_ms = wait > Duration::zero() ? in_milliseconds(wait) : 0;
  for (int taken = 0; taken < kRecordsPerPollMax && !refused_; ++taken, wait_ms = 0) {
    const std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)> message(
        in_group_ ? rd_kafka_consumer_poll(client_.handle(), wait_ms)
                  : rd_kafka_consume_queue(queue_, wait_ms),
        rd_kafka_message_destroy);
    if (!message) break;
    if (joining_) follow_assignment();
    progressed |= take(*message, on_record);
  }
  ledger_.flush();
  rd_kafka_poll(client_.handle(), 0);  // Otherwise reports of broken connections pile up.
  if (joining_ || (in_group_ && !follows_)) follow_assignment();
  if (progressed) heard_at_ = real_time();
  if (real_time() - heard_at_ > stall_) {
    client_.refresh_metadata();
    // With --follow, a quiet topic is not a sign of a problem.
    if (follows_) heard_at_ = real_time();
  }
  return progressed;
}

bool Consumer::take(const rd_kafka_message_t& message, const OnRecord& on_record) {
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    // Otherwise the commit would stop before a last marker, and the group would seem to lag.
    if (in_group_ && message.rkt != nullptr && read_from_.erase(message.partition) > 0)
      rd_kafka_offset_store(message.rkt, message.partition, message.offset - 1);
    return unfinished_.erase(message.partition) > 0;
  }
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
    client_.note({kafka_error(message.err), kNoBroker, message.rkt ? message.partition : -1,
                  rd_kafka_message_errstr(&message)});
    return false;
  }
  if (follows_) unfinished_.insert(message.partition);
  // What was written after we reached the end must not keep us from the other partitions.
  if (!unfinished_.contains(message.partition) && !in_group_) return false;
  const Offset offset{message.offset};
  const Record record{.offset = offset,
                      .timestamp = rd_kafka_message_timestamp(&message, nullptr),
                      .key = nullable_view(message.key, message.key_len),
                      .value = nullable_view(message.payload, message.len)};
  refused_ = !on_record(message.partition, record);
  if (refused_) return false;
  ++records_read_;
  read_from_.insert(message.partition);
  const auto id = id_of_message(message);
  ledger_.read(context_.now(), message.partition, offset, id ? *id : outside_id(record));
  if (in_group_) rd_kafka_offset_store(message.rkt, message.partition, message.offset);
  return unfinished_.contains(message.partition);
}

void Consumer::follow_assignment() {
  rd_kafka_topic_partition_list_t* list = nullptr;
  if (rd_kafka_assignment(client_.handle(), &list) != RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const PartitionList assigned(list, rd_kafka_topic_partition_list_destroy);
  if (assigned->cnt == 0) return;
  std::set<std::int32_t> ours;
  for (const auto& entry : std::span(assigned->elems, assigned->cnt)) ours.insert(entry.partition);
  if (std::exchange(joining_, false)) unfinished_ = ours;
  // A later rebalance may have given some to another member.
  std::erase_if(unfinished_, [&](std::int32_t partition) { return !ours.contains(partition); });
}

}  // namespace brokerlab::lab
