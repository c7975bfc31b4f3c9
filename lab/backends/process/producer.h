// Writes records through librdkafka, and enters each write and its answer in the ledger.
#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lab/backends/process/kafka_client.h"
#include "lab/cluster/context.h"
#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

class Producer {
 public:
  // A write fails after `write_timeout` of lab time. Without one, it waits until `give_up`.
  Producer(Context& context, LedgerWriter& ledger, const ClientOptions& options,
           std::optional<Duration> write_timeout);

  void send(std::vector<NewRecord> records);
  // Handles the answers that have arrived, and waits up to `wait` for the first.
  void poll(Duration wait);
  void give_up();  // Fails every write that is pending.
  // After a fatal error librdkafka fails every write. This puts a new client with
  // a new producer id in its place, and returns the error.
  [[nodiscard]] std::optional<ClientError> replace_failed_client();

  [[nodiscard]] std::size_t pending() const { return pending_.size(); }
  [[nodiscard]] std::size_t pending_bytes() const { return pending_bytes_; }
  // The longest wait of a pending write, in real time.
  [[nodiscard]] Duration longest_wait() const;
  // The longest wait, in lab time, of the writes that are pending or have been answered since the
  // last call.
  [[nodiscard]] Duration take_worst_wait();
  [[nodiscard]] std::set<std::int32_t> waiting_partitions() const;
  [[nodiscard]] const WritesByPartition& writes() const { return writes_; }
  [[nodiscard]] KafkaClient& client() { return *client_; }

 private:
  struct Pending {
    NewRecord record;
    RecordId id;
    Instant sent_at;
    Duration sent_really{};
  };

  void open_client();
  void hold_on_to(std::int32_t partition);
  void hand_over(Pending& write);
  void on_delivery(const rd_kafka_message_t& message);
  void fail(const Pending& write, rd_kafka_resp_err_t code);
  void forget(const Pending& write);

  Context& context_;
  LedgerWriter& ledger_;
  Duration stall_;  // Once a write has waited this long, we ask who leads.
  std::optional<Duration> write_timeout_;
  ClientOptions options_;
  std::map<std::int64_t, Pending> pending_;  // By index. librdkafka holds pointers into it.
  std::set<std::int64_t> held_;  // Writes that have timed out in real time, but not in lab time.
  std::size_t pending_bytes_ = 0;
  Duration worst_wait_{};
  WritesByPartition writes_;
  std::set<std::int32_t> held_on_to_;
  std::unique_ptr<KafkaClient> client_;
};

}  // namespace brokerlab::lab
