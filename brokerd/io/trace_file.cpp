#include "brokerd/io/trace_file.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include "brokerd/io/tap_words.h"

namespace brokerlab::io {
namespace {

constexpr std::string_view kTraceFileMagic = "BLAB-TRC";
constexpr std::string_view kTraceFilePrefix = "trace-";

struct TraceFileHeader {
  shm::Preamble preamble;
  std::array<shm::Word, 2> counts;  // Of all entries that were ever put into each ring.
};

// A slot begins with a word that is 0 while the slot is written. After that, the word is the
// entry's number in its ring, counted from 1.
constexpr std::size_t kTraceSlotBytes = sizeof(shm::Word) + sizeof(TraceEntry);
static_assert(kTraceSlotBytes == 200 && offsetof(TraceEntry, api) == 72 &&
              offsetof(TraceEntry, client) == 112);

constexpr std::array kRingSizes{kBusyEntriesMax, kIdleEntriesMax};
constexpr std::size_t kTraceFileBytes =
    kTapHeaderBytes + (kBusyEntriesMax + kIdleEntriesMax) * kTraceSlotBytes;

std::size_t place_of_entry(std::size_t ring, std::uint64_t index) {
  const std::size_t slot =
      ring == 0 ? index % kBusyEntriesMax : kBusyEntriesMax + index % kIdleEntriesMax;
  return kTapHeaderBytes + slot * kTraceSlotBytes;
}

shm::MappedFile open_or_make_trace_file(const std::string& folder, const std::string& name) {
  const std::string path = shm::path_in(folder, name);
  try {
    auto file = open_tap_file(path, kTraceFileMagic);
    if (file && file->size() == kTraceFileBytes) return *file;
  } catch (const std::runtime_error&) {
    shm::remove_file(path);  // It is damaged, and no count depends on a trace.
  }
  shm::MappedFile file = draft_tap_file(folder, name, kTraceFileBytes, kTraceFileMagic);
  (void)file.rename(path);
  return file;
}

void read_ring(const shm::MappedFile& file, std::size_t ring, std::uint64_t& passed,
               TraceNews& news) {
  const std::uint64_t count = file.at<TraceFileHeader>(0).counts[ring];
  if (passed > count) passed = 0;  // The lab has been purged and made again.
  const std::uint64_t first = std::max(passed, count - std::min(count, kRingSizes[ring]));
  const std::size_t size_before = news.entries.size();
  for (std::uint64_t index = first; index < count; ++index) {
    const std::size_t place = place_of_entry(ring, index);
    const auto entry = load_words<TraceEntry>(file, place + sizeof(shm::Word));
    if (file.at<shm::Word>(place) == index + 1) news.entries.push_back(entry);
  }
  const std::uint64_t read = news.entries.size() - size_before;
  if (ring == 0) news.overwritten += static_cast<std::int64_t>(count - passed - read);
  passed = count;
}

}  // namespace

TraceFile::TraceFile(const std::string& folder, const std::string& owner)
    : file_(open_or_make_trace_file(folder, std::string(kTraceFilePrefix) + owner)) {}

void TraceFile::store(TraceEntry& entry) {
  auto& counts = file_.at<TraceFileHeader>(0).counts;
  const std::size_t ring = entry.is_idle;
  const std::uint64_t index = counts[ring];
  const std::size_t place = place_of_entry(ring, index);
  auto& number = file_.at<shm::Word>(place);
  entry.serial = counts[0] + counts[1];
  number.store(0, std::memory_order_release);
  store_words(file_, place + sizeof(shm::Word), entry);
  number.store(index + 1, std::memory_order_release);
  counts[ring].store(index + 1, std::memory_order_release);
}

TraceNews read_trace(const LabFolder& lab, TraceCursor& cursor) {
  TraceNews news;
  for (const std::string& name : shm::names_in(lab.tap(), kTraceFilePrefix)) {
    const auto file = open_tap_file(shm::path_in(lab.tap(), name), kTraceFileMagic);
    if (!file) continue;
    read_ring(*file, 0, cursor[name], news);
    read_ring(*file, 1, cursor[name + " idle"], news);
  }
  return news;
}

}  // namespace brokerlab::io
