#include "lab/backends/process/producer.h"

#include <algorithm>
#include <array>

#include "lab/backends/process/process_clock.h"
#include "lab/cluster/protocol/call.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kPurgeWaitMax{200};

Properties producer_settings(const ClientOptions& options, std::optional<Duration> write_timeout) {
  const auto at_most = [](int limit_ms, Duration span) {
    return std::to_string(std::min(limit_ms, in_milliseconds(span)));
  };
  // Long enough for the ISR to shrink, which takes up to one and a half lag limits.
  const Duration replication_wait = 2 * std::max(options.units.lag, options.units.session);
  Properties settings{
      {"acks", std::to_string(options.acks)},
      {"enable.idempotence", options.idempotent ? "true" : "false"},
      {"linger.ms", "1"},
      {"queue.buffering.max.messages", std::to_string(kPendingWritesMax)},
      {"request.timeout.ms", at_most(290'000, replication_wait)},
      {"socket.timeout.ms", at_most(300'000, replication_wait + options.units.session / 2)},
      {"message.timeout.ms",
       write_timeout ? std::to_string(std::max(2, in_milliseconds(*write_timeout))) : "0"},
      {"debug", std::string("msg,") + MigrationGate::kDebugContexts}};
  // If a broker refuses one request and finds a gap before the next, librdkafka takes a new epoch.
  // It then sends again, under new numbers, even what another partition has already stored.
  // One request at a time makes that rare.
  if (options.idempotent) settings["max.in.flight.requests.per.connection"] = "1";
  if (options.retries) settings["retries"] = std::to_string(*options.retries);
  if (options.transactional_id.empty()) return settings;
  // librdkafka takes no timeout of a transaction that is below one second, or below the others.
  const int transaction_ms = std::max(in_milliseconds(options.transaction_timeout), 1000);
  settings["transactional.id"] = options.transactional_id;
  settings["transaction.timeout.ms"] = std::to_string(transaction_ms);
  for (const char* key : {"message.timeout.ms", "socket.timeout.ms"})
    settings[key] = std::to_string(std::min(std::stoi(settings[key]), transaction_ms - 100));
  return settings;
}

}  // namespace

Producer::Producer(Context& context, LedgerWriter& ledger, const ClientOptions& options,
                   std::optional<Duration> write_timeout)
    : context_(context),
      ledger_(ledger),
      stall_(options.units.session / 4),
      write_timeout_(write_timeout),
      options_(options) {
  open_client();
}

void Producer::open_client() {
  held_on_to_.clear();
  client_ = std::make_unique<KafkaClient>(
      context_, options_, producer_settings(options_, write_timeout_),
      [this](const rd_kafka_message_t& message) { on_delivery(message); });
}

std::optional<ClientError> Producer::replace_failed_client() {
  const rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(client_->handle(), nullptr, 0);
  if (fatal == RD_KAFKA_RESP_ERR_NO_ERROR) return std::nullopt;
  give_up();
  // If even a purge has missed a write, the write ends with the client, which reports nothing more.
  while (!pending_.empty()) fail(pending_.begin()->second, fatal);
  ClientError cause{kafka_error(fatal)};
  for (const ClientError& trouble : client_->troubles()) {
    if (trouble.error == cause.error && trouble.partition >= 0) cause = trouble;
  }
  options_.bootstrap = context_.snapshot().bootstrap();  // Ports may have changed since.
  open_client();
  return cause;
}

void Producer::send(std::vector<NewRecord> records) {
  std::vector<Pending*> writes;
  const Instant now = context_.now();
  for (NewRecord& record : records) {
    const RecordId id = ledger_.sent(now, record.partition, record.value);
    ++writes_[record.partition].sent;
    if (options_.idempotent) hold_on_to(record.partition);
    pending_bytes_ += record.value.size();
    writes.push_back(&(pending_[id.index] = {std::move(record), id, now, real_time()}));
  }
  ledger_.flush();
  for (Pending* write : writes) hand_over(*write);
}

// A broker that has just started denies knowing the topic. librdkafka 2.0 then drops its partitions
// with their waiting writes, which leaves a gap too. It keeps the partitions that we have asked it
// about.
void Producer::hold_on_to(std::int32_t partition) {
  if (!held_on_to_.insert(partition).second) return;
  std::int64_t low = 0;
  std::int64_t high = 0;
  rd_kafka_get_watermark_offsets(client_->handle(), rd_kafka_topic_name(client_->topic()),
                                 partition, &low, &high);
}

void Producer::hand_over(Pending& write) {
  const std::string id = to_string(write.id);
  const NewRecord& record = write.record;
  // We do not use RD_KAFKA_VTYPE_HEADER, because librdkafka 2.0 frees that list twice if it refuses
  // the partition, as it does after a broker that has just started has denied knowing the topic.
  rd_kafka_headers_t* const headers = rd_kafka_headers_new(1);
  rd_kafka_header_add(headers, kRecordIdHeader, -1, id.data(), std::ssize(id));
  const std::array<rd_kafka_vu_t, 7> parts{{
      {RD_KAFKA_VTYPE_RKT, {.rkt = client_->topic()}},
      {RD_KAFKA_VTYPE_PARTITION, {.i32 = record.partition}},
      {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
      {RD_KAFKA_VTYPE_KEY,
       {.mem = {record.key ? write.record.key->data() : nullptr, record.key.value_or("").size()}}},
      {RD_KAFKA_VTYPE_VALUE, {.mem = {write.record.value.data(), record.value.size()}}},
      {RD_KAFKA_VTYPE_HEADERS, {.headers = headers}},
      {RD_KAFKA_VTYPE_OPAQUE, {.ptr = &write}},
  }};
  rd_kafka_error_t* const error = rd_kafka_produceva(client_->handle(), parts.data(), parts.size());
  if (error == nullptr) return;
  // The client takes over the headers only if it accepts the record.
  rd_kafka_headers_destroy(headers);
  const rd_kafka_resp_err_t code = rd_kafka_error_code(error);
  rd_kafka_error_destroy(error);
  if (code != RD_KAFKA_RESP_ERR__FATAL) {
    client_->note({kafka_error(code), kNoBroker, record.partition, "the client would not send it"});
  }
  fail(write, code);
  // With no write waiting, nothing else would make the client ask for metadata.
  client_->refresh_metadata();
}

void Producer::on_delivery(const rd_kafka_message_t& message) {
  const Pending& write = *static_cast<const Pending*>(message._private);
  const Instant now = context_.now();
  // librdkafka counts real time. A write must not fail because the teacher froze the clock to talk.
  const bool clock_lagged = now - write.sent_at < (real_time() - write.sent_really) * 9 / 10;
  if (message.err == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT && write_timeout_ && clock_lagged &&
      now - write.sent_at < *write_timeout_) {
    held_.insert(write.id.index);
    return;
  }
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return fail(write, message.err);
  const BrokerId broker{rd_kafka_message_broker_id(&message)};
  const Offset offset = message.offset < 0 ? kNoOffset : Offset{message.offset};
  ledger_.acked(now, write.id.index, broker, offset);
  writes_[write.record.partition].count_ack(broker, offset);
  client_->forget_error(write.record.partition);
  forget(write);
}

void Producer::fail(const Pending& write, rd_kafka_resp_err_t code) {
  const std::int32_t partition = write.record.partition;
  // After a fatal error, such as a gap in an idempotent producer's sequence, every write fails.
  std::array<char, 256> cause{};
  if (const auto fatal = rd_kafka_fatal_error(client_->handle(), cause.data(), cause.size())) {
    code = fatal;
    client_->note({.error = kafka_error(code), .detail = cause.data()});
  }
  Error error = kafka_error(code);
  // The error that made the write wait says more than the timeout that ended the wait.
  if (error == Error::kRequestTimedOut && client_->last_error(partition) != Error::kNone) {
    error = client_->last_error(partition);
  } else if (error != Error::kRequestTimedOut && code < 0 && client_->troubles().empty()) {
    client_->note({error, kNoBroker, partition, rd_kafka_err2str(code)});
  }
  ledger_.failed(context_.now(), write.id.index, error);
  ++writes_[partition].failed;
  forget(write);
}

Duration Producer::take_worst_wait() {
  if (pending_.empty()) return std::exchange(worst_wait_, {});
  const Duration oldest = context_.now() - pending_.begin()->second.sent_at;
  return std::max(std::exchange(worst_wait_, {}), oldest);
}

void Producer::forget(const Pending& write) {
  worst_wait_ = std::max(worst_wait_, context_.now() - write.sent_at);
  pending_bytes_ -= write.record.value.size();
  pending_.erase(pending_.find(write.id.index));
}

void Producer::poll(Duration wait) {
  if (!held_.empty() && !context_.clock().frozen()) {
    for (const std::int64_t index : std::exchange(held_, {})) hand_over(pending_.at(index));
  }
  if (longest_wait() > stall_) client_->refresh_metadata();
  rd_kafka_poll(client_->handle(), wait > Duration::zero() ? in_milliseconds(wait) : 0);
  ledger_.flush();
}

void Producer::give_up() {
  for (const std::int64_t index : std::exchange(held_, {})) {
    fail(pending_.at(index), RD_KAFKA_RESP_ERR__MSG_TIMED_OUT);
  }
  // We purge repeatedly, because a purge can miss a write that is just moving between two queues.
  const Duration deadline = real_time() + kPurgeWaitMax;
  while (!pending_.empty() && real_time() < deadline) {
    rd_kafka_purge(client_->handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT |
                                          RD_KAFKA_PURGE_F_NON_BLOCKING);
    rd_kafka_poll(client_->handle(), 10);
  }
  ledger_.flush();
}

Duration Producer::longest_wait() const {
  return pending_.empty() ? Duration::zero() : real_time() - pending_.begin()->second.sent_really;
}

std::set<std::int32_t> Producer::waiting_partitions() const {
  std::set<std::int32_t> partitions;
  for (const auto& [partition, writes] : writes_) {
    if (writes.acked + writes.failed < writes.sent) partitions.insert(partition);
  }
  return partitions;
}

}  // namespace brokerlab::lab
