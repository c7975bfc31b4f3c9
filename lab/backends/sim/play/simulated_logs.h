// The simulator's journal and tap, and copies of its brokers' files for those who read them.
#pragma once
#include <map>
#include <string>

#include "lab/cluster/logs.h"

namespace brokerlab::sim {

class Simulation;

class SimulatedLogs : public lab::Logs {
 public:
  explicit SimulatedLogs(Simulation& simulation) : simulation_(simulation) {}

  EventId record(Event event) override;
  [[nodiscard]] EventId next_event_id() override;
  [[nodiscard]] std::unique_ptr<lab::JournalReader> read_journals(std::int64_t tail_bytes) override;
  [[nodiscard]] std::unique_ptr<lab::JournalIndex> index_journals() override;
  [[nodiscard]] lab::Timeline events_of_ctl(const std::vector<std::string_view>& kinds) override;
  [[nodiscard]] std::vector<TapNote> tap_notes(const Uuid& subject) override;
  [[nodiscard]] ClientNotes client_notes(const Uuid& topic) override;
  [[nodiscard]] TraceNews read_trace(TraceCursor& cursor) override;
  void export_logs() override;

 private:
  Simulation& simulation_;
  std::map<std::string, std::string> exported_;  // By path.
};

}  // namespace brokerlab::sim
