#include "brokerd/io/broker_journal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <ctime>

#include "brokerd/base/text.h"

namespace brokerlab::io {

void log_line(std::string_view level, std::string_view text) {
  if (::lseek(STDERR_FILENO, 0, SEEK_CUR) > kLogBytesMax && ::ftruncate(STDERR_FILENO, 0) == 0) {
    ::lseek(STDERR_FILENO, 0, SEEK_SET);
    log_line("INFO", "This log had grown to its limit, and starts afresh.");
  }
  timespec now{};
  tm local{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  ::localtime_r(&now.tv_sec, &local);
  const std::string line =
      fmt::format("[{}-{:02}-{:02} {:02}:{:02}:{:02},{:03}] {} {}\n", local.tm_year + 1900,
                  local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec,
                  now.tv_nsec / 1'000'000, level, printable(text));
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, line.data(), line.size());
}

EventId BrokerJournal::record(Event event) {
  const JournalEntry entry = file_.record(std::move(event));
  log_line("INFO", entry.event.text);
  if (follows_silences_) silences_.follow(entry);
  return entry.id;
}

EventId BrokerJournal::cause_of_silence(BrokerId from, BrokerId to) {
  return io::cause_of_silence(silences_, controls_.faults(), voters_, self_, from, to);
}

}  // namespace brokerlab::io
