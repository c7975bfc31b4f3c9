// A transactional producer, step by step:
//
//   InitProducerId       gets a producer id and a new epoch, which fences every earlier producer.
//   AddPartitionsToTxn   tells the coordinator where markers will be needed.
//   Produce              writes to the leaders, as any idempotent producer does.
//   AddOffsetsToTxn, TxnOffsetCommit   make a group's commit a part of the transaction.
//   EndTxn               commits or aborts. The coordinator answers before it writes the markers.
//
// No client library lets a producer outlive its process, or go on after it has been fenced. This
// one does both, so that a script can stop between any two steps.
#pragma once
#include "brokerd/log/checkpoint.h"
#include "lab/actions/clients/producer_memory.h"
#include "lab/cluster/protocol/direct_client.h"

namespace brokerlab::lab {

class TransactionalProducer {
 public:
  enum class Which { kNew, kSame, kZombie };

  // A new producer gets its epoch here. Throws Refused if ctl has started no such earlier one.
  TransactionalProducer(DirectClient& client, std::string transactional_id, Which which,
                        Duration transaction_timeout = {});

  // Each of these throws Refused. The first two begin a transaction if none is open.
  void write(LedgerWriter& ledger, const TopicStatus& topic, const std::string& topic_name,
             const std::vector<NewRecord>& records, WritesByPartition& writes);
  void commit_offsets(const std::string& group, const PartitionOffsets& offsets);
  void end(bool commit);

  [[nodiscard]] bool is_open() const { return memory_.is_open; }
  // Such as "The transaction of 'pay' is committed."
  [[nodiscard]] std::string describe(std::string_view state) const;
  [[nodiscard]] Json json(std::string_view state) const;

 private:
  void initialize(Duration transaction_timeout);
  void add_partitions(const Uuid& topic_id, const std::string& topic,
                      const std::vector<NewRecord>& records);
  void ask_coordinator(const std::string& what, const DirectClient::Attempt& attempt);
  void refuse_after_failure() const;
  void await_markers();
  void remember();

  DirectClient& client_;
  Context& context_;
  std::string transactional_id_;
  ProducerMemory memory_;
};

}  // namespace brokerlab::lab
