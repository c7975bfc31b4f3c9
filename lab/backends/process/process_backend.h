// The usual back end: each broker is a brokerd process, and they share the lab's memory. An object
// belongs to one thread.
#pragma once
#include "lab/backends/process/process_clients.h"
#include "lab/backends/process/process_clock.h"
#include "lab/backends/process/process_lifecycle.h"
#include "lab/backends/process/process_logs.h"
#include "lab/backends/process/process_metadata.h"
#include "lab/backends/process/process_nodes.h"
#include "lab/backends/process/process_tasks.h"

namespace brokerlab::lab {

[[nodiscard]] const Limits& process_limits();
[[nodiscard]] std::shared_ptr<Backend> open_process_lab(const std::string& folder);

class ProcessBackend : public Backend {
 public:
  explicit ProcessBackend(const std::string& folder)
      : lab_(folder), clients_(folder), tasks_(folder) {}

  [[nodiscard]] const std::string& folder() const override { return lab_.folder(); }
  [[nodiscard]] const Limits& limits() const override { return process_limits(); }

  [[nodiscard]] Lifecycle& lifecycle() override { return lifecycle_; }
  [[nodiscard]] Nodes& nodes() override { return nodes_; }
  [[nodiscard]] Clients& clients() override { return clients_; }
  [[nodiscard]] Logs& logs() override { return logs_; }
  [[nodiscard]] Metadata& metadata() override { return metadata_; }
  [[nodiscard]] LabClock& clock() override { return clock_; }
  [[nodiscard]] Tasks& tasks() override { return tasks_; }
  [[nodiscard]] Snapshot snapshot() override;

  [[nodiscard]] std::shared_ptr<Backend> open_again() override {
    return open_process_lab(folder());
  }

 protected:
  LabHandle lab_;

 private:
  ProcessLifecycle lifecycle_{lab_};
  ProcessNodes nodes_{lab_};
  ProcessClients clients_;
  ProcessLogs logs_{lab_};
  ProcessMetadata metadata_{*this, lab_};
  ProcessClock clock_{lab_};
  ProcessTasks tasks_;
};

}  // namespace brokerlab::lab
