// The journals and the tap, as files in the lab's folder.
#pragma once
#include "brokerd/io/client_file.h"
#include "brokerd/io/trace_file.h"
#include "lab/backends/process/lab.h"
#include "lab/cluster/logs.h"

namespace brokerlab::lab {

class ProcessLogs : public Logs {
 public:
  explicit ProcessLogs(LabHandle& lab) : lab_(lab) {}

  EventId record(Event event) override { return lab_.open().record(std::move(event)); }
  [[nodiscard]] EventId next_event_id() override { return lab_.open().controls().next_event_id(); }
  [[nodiscard]] std::unique_ptr<JournalReader> read_journals(std::int64_t tail_bytes) override;
  [[nodiscard]] std::unique_ptr<JournalIndex> index_journals() override;
  [[nodiscard]] Timeline events_of_ctl(const std::vector<std::string_view>& kinds) override;
  [[nodiscard]] std::vector<TapNote> tap_notes(const Uuid& subject) override;
  [[nodiscard]] ClientNotes client_notes(const Uuid& topic) override {
    return io::read_client_notes({lab_.folder()}, topic);
  }
  [[nodiscard]] TraceNews read_trace(TraceCursor& cursor) override {
    return io::read_trace({lab_.folder()}, cursor);
  }

 private:
  LabHandle& lab_;
};

}  // namespace brokerlab::lab
