// A broker's notes on outside clients, in a mapped file. A new run is appended to the file, and a
// growing run is changed in place. When the file is full or runs have been joined, a new file takes
// its name. So the notes are whole at whatever instant the broker is killed.
#pragma once
#include <optional>
#include <string>

#include "brokerd/io/lab_folder.h"
#include "brokerd/seam/client_book.h"
#include "shm/files.h"

namespace brokerlab::io {

// All that is here throws std::runtime_error if a file is damaged or cannot be made.
class ClientFile {
 public:
  // It goes on with the notes that the file has. `owner` ends the file's name.
  ClientFile(std::string folder, const std::string& owner);

  [[nodiscard]] ClientNotes& notes() { return notes_; }
  void store(std::optional<std::size_t> run);  // With no index, all of them.

 private:
  void write_new_file();

  std::string folder_;
  std::string name_;
  ClientNotes notes_;
  std::optional<shm::MappedFile> file_;  // It is set once this process has written a file.
};

// The notes of all brokers about one topic.
[[nodiscard]] ClientNotes read_client_notes(const LabFolder& lab, const Uuid& topic);

}  // namespace brokerlab::io
