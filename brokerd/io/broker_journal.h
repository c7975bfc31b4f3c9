// A broker's journal, and its log for people, which is the same events on standard error.
#pragma once
#include "brokerd/io/journal_file.h"
#include "brokerd/io/silence_files.h"
#include "brokerd/seam/platform.h"

namespace brokerlab::io {

// If standard error is a file, it is emptied when it grows beyond this size.
inline constexpr std::int64_t kLogBytesMax = std::int64_t{16} << 20;

// One line: the time of day, the level and the text.
void log_line(std::string_view level, std::string_view text);

class BrokerJournal : public Journal {
 public:
  BrokerJournal(const LabFolder& lab, BrokerId self, shm::Voters voters, shm::Controls& controls)
      : file_(lab, actor_name(self), controls),
        self_(self),
        voters_(std::move(voters)),
        controls_(controls),
        silences_(controls) {}

  EventId record(Event event) override;
  void record(const shm::Expiry& expiry) { file_.record(expiry); }
  void warn(const std::string& text) override { log_line("WARN", text); }

  [[nodiscard]] EventId cause_of_silence(BrokerId from, BrokerId to) override;
  [[nodiscard]] bool is_first_to_report(EventId decision) override {
    return controls_.is_first_to_report(decision);
  }
  // In KRaft mode, call it before a trap kills or pauses this process.
  void note_silence(EventId cause) { silences_.set(self_, {cause}); }
  // A second process with a running node's id must not change the note about that node.
  void follow_silences(bool follows) { follows_silences_ = follows; }

 private:
  JournalFile file_;
  BrokerId self_;
  shm::Voters voters_;
  shm::Controls& controls_;
  SilenceFiles silences_;
  bool follows_silences_ = false;
};

}  // namespace brokerlab::io
