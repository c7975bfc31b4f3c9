// `load` and `consume` with the model clients.
#pragma once
#include "lab/backends/sim/play/model_consumer.h"
#include "lab/backends/sim/play/model_producer.h"
#include "lab/backends/sim/play/simulation.h"

namespace brokerlab::sim {

// Numbered writes at a steady rate, and a reader.
class Load {
 public:
  Load(Simulation& simulation, const std::string& ledger_folder, const lab::RunHeader& header,
       const lab::ClientOptions& options, const lab::TopicStatus& topic, std::int64_t rate,
       Duration timeout);

  [[nodiscard]] lab::LoadReport report() const;
  void flush_ledger() { ledger_.flush(); }
  void finish();  // Lets time pass until the answers are in.

 private:
  void write_next();
  [[nodiscard]] bool reader_has_all() const;

  std::int64_t rate_;
  std::int64_t partition_count_;
  std::int64_t first_number_;
  std::int64_t sent_ = 0;
  lab::LedgerWriter ledger_;
  ClientRun run_;
  ModelProducer producer_;
  ModelConsumer reader_;
  Timer pace_;
};

[[nodiscard]] lab::Output start_load(Simulation& simulation, lab::Context& context,
                                     const lab::Arguments& arguments);
[[nodiscard]] lab::Output stop_load(Simulation& simulation, lab::Context& context,
                                    const lab::Arguments& arguments);
[[nodiscard]] lab::Output consume(Simulation& simulation, lab::Context& context,
                                  const lab::Arguments& arguments);

}  // namespace brokerlab::sim
