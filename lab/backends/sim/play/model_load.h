// Numbered writes at a steady rate, and a reader.
#pragma once
#include "lab/backends/sim/play/model_consumer.h"
#include "lab/backends/sim/play/model_producer.h"
#include "lab/backends/sim/play/model_transactions.h"
#include "lab/cluster/clients.h"

namespace brokerlab::sim {

class ModelLoad {
 public:
  ModelLoad(Cluster& cluster, InvariantChecker& checker, const std::string& ledger_folder,
            const lab::LoadPlan& plan);

  [[nodiscard]] lab::LoadReport report() const;
  [[nodiscard]] bool has_met_brokers() const;
  void flush_ledger() { ledger_.flush(); }

  // To end it: stop writing, wait until it has drained, give up the rest, and close the reader.
  void stop_writing() { pace_.cancel(); }
  [[nodiscard]] bool has_drained() const;
  void give_up() { producer_.give_up(); }
  [[nodiscard]] ModelConsumer& reader() { return reader_; }

 private:
  [[nodiscard]] lab::NewRecord next_record();
  void write_what_is_due();

  lab::LoadPlan plan_;
  std::int64_t first_number_;
  std::int64_t sent_ = 0;
  double due_ = 1;  // How many writes are due.
  lab::LedgerWriter ledger_;
  ClientRun run_;
  ModelProducer producer_;
  std::optional<ModelTransactions> transactions_;
  ModelConsumer reader_;
  Timer pace_;
};

}  // namespace brokerlab::sim
