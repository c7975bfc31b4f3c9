// Takes a load's producer through one transaction after another. If anything fails for good, it
// asks for a new epoch, which aborts the open transaction.
#pragma once
#include "lab/backends/sim/play/model_producer.h"

namespace brokerlab::sim {

class ModelTransactions {
 public:
  ModelTransactions(ClientRun& run, ModelProducer& producer);

  // If it is true, `write` may be called.
  [[nodiscard]] bool is_ready() const { return is_ready_; }
  [[nodiscard]] bool is_open() const { return is_open_; }
  void write(std::vector<lab::NewRecord> records);  // As one transaction, which it commits.

 private:
  using Step = void (ModelTransactions::*)();

  template <class Request>
  void ask_coordinator(const Request& request, std::int16_t version, Step again,
                       std::function<void(const typename Request::Response&)> done);
  void find_coordinator(Step next);
  void rest_before(Step next);

  void initialize();
  void add_partitions();
  void await_writes();
  void commit();

  ClientRun& run_;
  ModelProducer& producer_;
  BrokerId coordinator_ = kNoBroker;
  ModelProducer::Identity identity_;
  std::vector<lab::NewRecord> unsent_;  // They wait until their partitions are added.
  std::int64_t failed_before_ = 0;      // Writes, when the open transaction began.
  bool is_ready_ = false;
  bool is_open_ = false;
  PeerClient client_;
  Timer timer_;
};

}  // namespace brokerlab::sim
