// A broker's two rings of trace entries, in a mapped file of fixed size. A new entry overwrites the
// oldest one. A reader skips an entry that is being overwritten.
#pragma once
#include <string>

#include "brokerd/io/lab_folder.h"
#include "brokerd/seam/trace_entry.h"
#include "shm/files.h"

namespace brokerlab::io {

class TraceFile {
 public:
  // It goes on after the entries that the file has. `owner` ends the file's name. It throws
  // std::runtime_error if the file cannot be made.
  TraceFile(const std::string& folder, const std::string& owner);

  void store(TraceEntry& entry);  // It gives the entry its serial number.

 private:
  shm::MappedFile file_;
};

// The entries of all brokers that `cursor` has not passed. A damaged file throws
// std::runtime_error.
[[nodiscard]] TraceNews read_trace(const LabFolder& lab, TraceCursor& cursor);

}  // namespace brokerlab::io
