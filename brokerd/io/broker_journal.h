// A broker's journal, and its log for people, which is the same events on standard error.
#pragma once
#include "brokerd/io/journal_file.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::io {

// If standard error is a file, it is emptied when it grows beyond this size.
inline constexpr std::int64_t kLogBytesMax = std::int64_t{16} << 20;

// One line: the time of day, the level and the text.
void log_line(std::string_view level, std::string_view text);

class BrokerJournal : public Journal {
 public:
  BrokerJournal(const LabFolder& lab, BrokerId broker, shm::Controls& controls)
      : file_(lab, actor_name(broker), controls) {}

  EventId record(Event event) override;
  void record(const shm::Expiry& expiry) { file_.record(expiry); }
  void warn(const std::string& text) override { log_line("WARN", text); }

 private:
  JournalFile file_;
};

}  // namespace brokerlab::io
