// A back end with no lab behind it: no shared memory, no processes and no sockets. It stands in for
// those, so that the commands which drive real brokers serve it as they are.
#pragma once
#include "brokerd/seam/tap.h"
#include "brokerd/wire/writer.h"
#include "lab/cluster/backend.h"
#include "lab/cluster/load_report.h"

namespace brokerlab::lab {

class LedgerWriter;
struct BrokerPlan;
struct ClientOptions;
struct NewRecord;
struct CallOptions;
struct Production;

class StandIn : public Backend {
 public:
  [[nodiscard]] virtual const LabSettings& settings() = 0;
  [[nodiscard]] virtual std::vector<LoadReport> loads() = 0;
  [[nodiscard]] virtual std::optional<std::string> fatal_message(BrokerId broker) = 0;
  [[nodiscard]] virtual std::vector<TapNote> tap_notes() = 0;
  // Writes each broker's files to its `log_dir`, for those who read them there.
  virtual void export_logs() = 0;

  virtual void launch(const BrokerPlan& plan, EventId cause) = 0;  // Port 0 is any new one.
  virtual void signal(BrokerId broker, int number, EventId cause) = 0;
  [[nodiscard]] virtual ProcessState state_of(BrokerId broker) = 0;
  virtual void wipe(BrokerId broker) = 0;
  virtual void swap(BrokerId one, BrokerId other) = 0;
  virtual std::int64_t lose_unsynced_data(BrokerId broker) = 0;  // How many bytes of records.

  virtual EventId record(Event event) = 0;
  virtual void change_faults(const std::function<void(shm::FaultTable&)>& change) = 0;
  // Lets `least` pass, and then up to `most` in all for as long as no event happens.
  virtual void await_news(Duration least, Duration most) = 0;
  // In place of a background process: `chore` is tried as time passes, until it returns true.
  // Another of the same name takes its place, and an empty one ends it.
  virtual void set_chore(const std::string& name, std::function<bool()> chore) = 0;

  virtual void watch_registry(std::function<void()> after_each_change) = 0;

  struct Reply {
    std::optional<Bytes> frame;
    bool hung_up = false;  // With neither, it did not answer in time.
  };
  [[nodiscard]] virtual Reply exchange(BrokerId broker, const wire::Frame& request,
                                       const CallOptions& patience) = 0;
  [[nodiscard]] virtual Production produce(LedgerWriter& ledger, const ClientOptions& options,
                                           std::vector<NewRecord> records, Duration timeout) = 0;
};

}  // namespace brokerlab::lab
