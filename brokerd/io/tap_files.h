// The tap, in mapped files in the lab's folder. A note is there as soon as it is made, so it
// outlasts a kill of its broker, and a wipe or a power cut of that broker's disk. No two running
// processes write the same file. docs/formats.md has the layout.
#pragma once
#include <optional>
#include <stdexcept>
#include <vector>

#include "brokerd/io/client_file.h"
#include "brokerd/io/lab_folder.h"
#include "brokerd/io/trace_file.h"
#include "brokerd/seam/platform.h"
#include "shm/descriptor.h"
#include "shm/files.h"

namespace brokerlab::io {

class TapFiles : public Tap {
 public:
  // If a file cannot be made, `process` halts: without the note, the audit could miss a loss.
  TapFiles(const LabFolder& lab, BrokerId self, Clock& clock, Process& process);

  [[nodiscard]] bool is_outside(std::string_view client_id) const override;

 private:
  // It stores each change of the notes in their file.
  class StoredBook : public ClientBook {
   public:
    StoredBook(ClientFile& file, TapFiles& tap)
        : ClientBook(file.notes()), file_(file), tap_(tap) {}

   private:
    void on_change(std::optional<std::size_t> run) override;
    ClientFile& file_;
    TapFiles& tap_;
  };

  void store(std::size_t number, const TapNote& note) override;
  [[nodiscard]] ClientBook& client_book() override;
  void store_trace(TraceEntry& entry) override;
  void add_file();
  void take_over_files();
  [[noreturn]] void halt(const std::runtime_error& error);

  std::string folder_;
  BrokerId id_;
  std::string prefix_;
  Process& process_;
  std::vector<shm::MappedFile> files_;  // Each is twice as large as the one before.
  std::size_t room_ = 0;                // For notes, in all of them.

  Descriptor lock_;  // On the two files below, which go from each process to the next.
  std::optional<ClientFile> client_file_;
  std::optional<StoredBook> book_;
  std::optional<TraceFile> trace_file_;
  bool cannot_trace_ = false;
  std::string owner_;  // "N.K", which ends the names of those files.
};

// The notes of all brokers about one topic or group. A damaged file throws std::runtime_error.
[[nodiscard]] std::vector<TapNote> read_tap(const LabFolder& lab, const Uuid& subject);

}  // namespace brokerlab::io
