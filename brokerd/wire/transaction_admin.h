// Questions about transactions. A coordinator answers ListTransactions and DescribeTransactions,
// and any replica answers DescribeProducers. A transaction hangs if a replica has it open and its
// coordinator does not.
#pragma once
#include "brokerd/wire/message.h"

namespace brokerlab::wire {

struct ListTransactionsResponse {
  struct Transaction {
    std::string transactional_id;
    std::int64_t producer_id = -1;
    std::string state;
    static void describe(auto& wire, auto& self) {
      wire.field(self.transactional_id);
      wire.field(self.producer_id);
      wire.field(self.state);
    }
  };
  std::int32_t throttle_time_ms = 0;
  Error error = Error::kNone;
  std::vector<std::string> unknown_states;
  std::vector<Transaction> transactions;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.error);
    wire.field(self.unknown_states);
    wire.field(self.transactions);
  }
};

struct ListTransactionsRequest {
  static constexpr Api kApi{
      .key = ApiKey::kListTransactions, .version_min = 0, .version_max = 1, .version_flexible = 0};
  using Response = ListTransactionsResponse;

  std::vector<std::string> states;  // An empty list allows all.
  std::vector<std::int64_t> producer_ids;
  std::int64_t older_than_ms = -1;
  static void describe(auto& wire, auto& self) {
    wire.field(self.states);
    wire.field(self.producer_ids);
    if (wire.version() >= 1) wire.field(self.older_than_ms);
  }
};

struct DescribeTransactionsResponse {
  struct Transaction {
    Error error = Error::kNone;
    std::string transactional_id;
    std::string state;
    std::int32_t timeout_ms = 0;
    std::int64_t start_time_ms = 0;
    std::int64_t producer_id = 0;
    std::int16_t producer_epoch = 0;
    std::vector<Topic<std::int32_t>> topics;  // While it ends: those that still lack their marker.
    static void describe(auto& wire, auto& self) {
      wire.field(self.error);
      wire.field(self.transactional_id);
      wire.field(self.state);
      wire.field(self.timeout_ms);
      wire.field(self.start_time_ms);
      wire.field(self.producer_id);
      wire.field(self.producer_epoch);
      wire.field(self.topics);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Transaction> transactions;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.transactions);
  }
};

struct DescribeTransactionsRequest {
  static constexpr Api kApi{.key = ApiKey::kDescribeTransactions,
                            .version_min = 0,
                            .version_max = 0,
                            .version_flexible = 0};
  using Response = DescribeTransactionsResponse;

  std::vector<std::string> transactional_ids;
  static void describe(auto& wire, auto& self) { wire.field(self.transactional_ids); }
};

struct DescribeProducersResponse {
  struct Producer {
    std::int64_t id = -1;
    std::int32_t epoch = -1;
    std::int32_t last_sequence = -1;
    std::int64_t last_timestamp = -1;
    std::int32_t coordinator_epoch = -1;
    Offset transaction_start = kNoOffset;  // Of its open transaction.
    static void describe(auto& wire, auto& self) {
      wire.field(self.id);
      wire.field(self.epoch);
      wire.field(self.last_sequence);
      wire.field(self.last_timestamp);
      wire.field(self.coordinator_epoch);
      wire.field(self.transaction_start);
    }
  };
  struct Partition {
    std::int32_t index = 0;
    Error error = Error::kNone;
    std::optional<std::string> error_message;
    std::vector<Producer> producers;
    static void describe(auto& wire, auto& self) {
      wire.field(self.index);
      wire.field(self.error);
      wire.field(self.error_message);
      wire.field(self.producers);
    }
  };
  std::int32_t throttle_time_ms = 0;
  std::vector<Topic<Partition>> topics;
  static void describe(auto& wire, auto& self) {
    wire.field(self.throttle_time_ms);
    wire.field(self.topics);
  }
};

struct DescribeProducersRequest {
  static constexpr Api kApi{
      .key = ApiKey::kDescribeProducers, .version_min = 0, .version_max = 0, .version_flexible = 0};
  using Response = DescribeProducersResponse;

  std::vector<Topic<std::int32_t>> topics;
  static void describe(auto& wire, auto& self) { wire.field(self.topics); }
};

}  // namespace brokerlab::wire
