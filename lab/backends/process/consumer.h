// Reads a topic through librdkafka, alone from the start or as a member of a group, and enters what
// it saw in the ledger.
#pragma once
#include <functional>
#include <optional>
#include <set>
#include <string_view>

#include "brokerd/log/records.h"
#include "lab/backends/process/kafka_client.h"
#include "lab/cluster/context.h"
#include "lab/cluster/ledger.h"

namespace brokerlab::lab {

class Consumer {
 public:
  // The record has no headers, and its views last only for the call. It returns false if the record
  // could not be passed on. That record and all after it then stay unread, and are not committed.
  using OnRecord = std::function<bool(std::int32_t partition, const Record&)>;

  // In a group, the coordinator chooses among `partitions`. Unless it follows, it tries to learn
  // quickly where they end.
  Consumer(Context& context, LedgerWriter& ledger, const ClientOptions& options,
           std::set<std::int32_t> partitions, bool follows);
  ~Consumer();

  // Passes on the records that have arrived, and waits up to `wait` for the first. Returns true if
  // it made progress.
  bool poll(Duration wait, const OnRecord& on_record);

  [[nodiscard]] std::int64_t records_read() const { return records_read_; }
  // The partitions whose end it has not reached, or from which it has read since.
  [[nodiscard]] const std::set<std::int32_t>& unfinished() const { return unfinished_; }
  [[nodiscard]] bool joining() const { return joining_; }  // Its group has assigned it nothing yet.
  [[nodiscard]] KafkaClient& client() { return client_; }

 private:
  bool take(const rd_kafka_message_t& message, const OnRecord& on_record);
  void follow_assignment();
  void leave_group();

  Context& context_;
  LedgerWriter& ledger_;
  bool in_group_;
  bool follows_;
  bool joining_;
  bool refused_ = false;  // True once `on_record` has returned false.
  Duration stall_;        // After this long with no progress, we ask who leads.
  Duration heard_at_;
  std::set<std::int32_t> partitions_;
  std::set<std::int32_t> unfinished_;
  std::set<std::int32_t> read_from_;  // Those that have given a record since their last end.
  std::int64_t records_read_ = 0;
  KafkaClient client_;
  rd_kafka_queue_t* queue_ = nullptr;
};

}  // namespace brokerlab::lab
