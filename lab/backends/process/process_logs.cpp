#include "lab/backends/process/process_logs.h"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "brokerd/io/tap_files.h"
#include "lab/backends/process/journal_index.h"
#include "lab/cluster/journal_line.h"
#include "lab/cluster/line_reader.h"

namespace brokerlab::lab {
namespace {

class JournalFiles : public JournalReader {
 public:
  JournalFiles(std::string folder, std::int64_t tail_bytes)
      : folder_(std::move(folder)), tail_bytes_(tail_bytes) {}

  Timeline read() override {
    Timeline timeline;
    const auto add = [&](std::string_view line) {
      if (auto entry = parse_json_line(line)) timeline.push_back(std::move(*entry));
    };
    for (const std::string& name : list_folder(folder_)) {
      const std::string path = folder_ + "/" + name;
      if (name.ends_with(".jsonl")) {
        // All of a journal that appears later is new.
        const std::int64_t tail_bytes = first_read_ ? tail_bytes_ : INT64_MAX;
        journals_.try_emplace(name, path, tail_bytes).first->second.read(add);
      } else if (first_read_ && name.ends_with(".jsonl.1")) {
        // The later files were read before they were rotated. The tail begins in this file only if
        // the newer one is shorter than it.
        struct stat newer {};
        ::stat(path.substr(0, path.rfind('.')).c_str(), &newer);
        if (newer.st_size < tail_bytes_) LineReader(path, tail_bytes_ - newer.st_size).read(add);
      }
    }
    first_read_ = false;
    std::ranges::sort(timeline, {}, &JournalEntry::id);
    return timeline;
  }

 private:
  std::string folder_;
  std::int64_t tail_bytes_;
  bool first_read_ = true;
  std::map<std::string, LineReader> journals_;
};

}  // namespace

std::unique_ptr<JournalReader> ProcessLogs::read_journals(std::int64_t tail_bytes) {
  return std::make_unique<JournalFiles>(lab_.open().folder().events(), tail_bytes);
}

std::unique_ptr<JournalIndex> ProcessLogs::index_journals() {
  return index_journal_files(lab_.open().folder().events(), lab_.open().controls().now());
}

Timeline ProcessLogs::events_of_ctl(const std::vector<std::string_view>& kinds) {
  Timeline events;
  const std::string journal = io::LabFolder{lab_.folder()}.journal("ctl");
  for (const std::string& path : {journal + ".1", journal}) {
    LineReader(path).read([&](std::string_view line) {
      const auto is_in_line = [&](auto kind) { return line.find(kind) != std::string_view::npos; };
      if (std::ranges::none_of(kinds, is_in_line)) return;
      auto entry = parse_json_line(line);
      if (entry && std::ranges::count(kinds, entry->event.what.kind_name()) > 0)
        events.push_back(std::move(*entry));
    });
  }
  return events;
}

std::vector<TapNote> ProcessLogs::tap_notes(const Uuid& subject) {
  return io::read_tap({lab_.folder()}, subject);
}

}  // namespace brokerlab::lab
