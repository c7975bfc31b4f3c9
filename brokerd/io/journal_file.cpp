#include "brokerd/io/journal_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "brokerd/io/common/expiry_event.h"

namespace brokerlab::io {
namespace {

int open_journal(const std::string& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

}  // namespace

JournalFile::JournalFile(const LabFolder& lab, std::string actor, shm::Controls& controls)
    : path_(lab.journal(actor)), actor_(std::move(actor)), controls_(controls) {
  ::mkdir(lab.events().c_str(), 0700);
}

JournalFile::~JournalFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

JournalEntry JournalFile::record(Event event) {
  JournalEntry entry{controls_.next_event_id(), controls_.now(), actor_, std::move(event)};
  append(entry);
  return entry;
}

JournalEntry JournalFile::record(const shm::Expiry& expiry) {
  JournalEntry entry{expiry.event, expiry.deadline, "registry", expiry_event(expiry)};
  append(entry);
  return entry;
}

void JournalFile::append(const JournalEntry& entry) {
  if (descriptor_ < 0) descriptor_ = open_journal(path_);
  if (::lseek(descriptor_, 0, SEEK_END) >= kJournalBytesMax) rotate();
  const std::string line = to_json_line(entry) + '\n';
  [[maybe_unused]] const ssize_t written = ::write(descriptor_, line.data(), line.size());
}

void JournalFile::rotate() {
  struct stat named {};
  // Another writer may have done it already.
  if (::stat(path_.c_str(), &named) == 0 && named.st_size >= kJournalBytesMax) {
    std::rename(path_.c_str(), (path_ + ".1").c_str());
  }
  ::close(descriptor_);
  descriptor_ = open_journal(path_);
}

}  // namespace brokerlab::io
