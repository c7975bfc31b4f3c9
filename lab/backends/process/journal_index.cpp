#include "lab/backends/process/journal_index.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "brokerd/events/ctl.h"
#include "lab/cluster/files.h"
#include "lab/cluster/journal_line.h"

namespace brokerlab::lab {
namespace {

constexpr std::int64_t kIndexedLineBytesMax = 1 << 20;  // A longer line counts as damaged.
constexpr std::int64_t kScanBlockBytes = 128 << 10;
constexpr std::int64_t kJournalPageBytes = 8 << 10;
constexpr std::int64_t kShortestLineBytes = 100;

// It stays open, so a rotation during the search changes nothing. It is not mapped into memory,
// because a mapped file that someone cuts short would crash this process.
class OpenJournal {
 public:
  OpenJournal(const std::string& folder, const std::string& name)
      : actor(name.substr(0, name.find('.'))),
        is_rotated(name.ends_with(".1")),
        file_(::open((folder + "/" + name).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    ::fstat(file_.get(), &status);
  }

  // The view is valid until the next call. It is shorter than `size` at the end of the file.
  std::string_view read(std::int64_t at, std::int64_t size) {
    if (at < buffer_at_ || at + size > buffer_at_ + std::ssize(buffer_)) {
      // Whole pages are read, because a search usually needs the neighbouring lines next.
      buffer_at_ = at - at % kJournalPageBytes;
      buffer_.resize(((at + size - buffer_at_) / kJournalPageBytes + 1) * kJournalPageBytes);
      const ssize_t got = ::pread(file_.get(), buffer_.data(), buffer_.size(), buffer_at_);
      buffer_.resize(std::max<ssize_t>(got, 0));
    }
    return std::string_view(buffer_).substr(std::min(at - buffer_at_, std::ssize(buffer_)), size);
  }

  // It leaves out a last line that has no end, because its writer may still be at work.
  void for_each_line(const std::function<void(std::int64_t at, std::string_view line)>& visit) {
    std::int64_t block_bytes = kScanBlockBytes;
    for (std::int64_t at = 0; at < status.st_size;) {
      std::string_view rest = read(at, std::min(block_bytes, status.st_size - at));
      if (rest.find('\n') != std::string_view::npos) {
        for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
          visit(at, rest.substr(0, end));
          at += static_cast<std::int64_t>(end) + 1;
          rest.remove_prefix(end + 1);
        }
      } else if (std::ssize(rest) < block_bytes) {
        break;
      } else if (block_bytes < kIndexedLineBytesMax) {
        block_bytes = kIndexedLineBytesMax;
      } else {
        visit(at, "");
        at += block_bytes;
      }
    }
    buffer_.clear();
    buffer_.shrink_to_fit();
  }

  struct stat status {};
  std::string actor;
  bool is_rotated;

 private:
  Descriptor file_;
  std::string buffer_;
  std::int64_t buffer_at_ = 0;
};

// Names are kept as hashes. Two names may have the same hash, so the entry itself is checked too.
struct IndexedLine {
  EventId id;
  EventId cause;
  std::int64_t at;
  std::uint32_t size;
  std::uint32_t journal;
  std::uint32_t kind_hash;
  std::uint32_t partition_hash;
  std::uint32_t group_hash;
  BrokerId subject;
};

std::uint32_t hash_of_name(std::string_view name, std::int32_t number = 0) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name) + number);
}

class JournalFileIndex : public JournalIndex {
 public:
  JournalFileIndex(const std::string& folder, Instant now) : now_(now) {
    // All sizes are taken before any file is read. Otherwise a file that is read later could have
    // an effect whose cause was added to another file after that one had been read.
    std::set<ino_t> seen;
    std::int64_t bytes = 0;
    for (const std::string& name : list_folder(folder)) {
      if (!name.ends_with(".jsonl") && !name.ends_with(".jsonl.1")) continue;
      OpenJournal journal(folder, name);
      // A file is found twice if it is rotated at this moment.
      if (!seen.insert(journal.status.st_ino).second) continue;
      bytes += journal.status.st_blocks * S_BLKSIZE;
      journals_.push_back(std::move(journal));
    }
    lines_.reserve(bytes / kShortestLineBytes);
    for (std::uint32_t journal = 0; journal < journals_.size(); ++journal) add_journal(journal);
  }

  const JournalEntry* search(const EventQuery& query, From from, const Test& test) override {
    std::vector<std::uint32_t> kinds;
    kinds.reserve(query.kinds.size());
    for (const std::string_view kind : query.kinds) kinds.push_back(hash_of_name(kind));
    const std::uint32_t partition =
        query.partition ? hash_of_name(query.partition->topic, query.partition->index) : 0;
    const std::uint32_t group = query.group ? hash_of_name(*query.group) : 0;
    const std::ptrdiff_t begin = place_of(after(query.after));
    const std::ptrdiff_t end = query.before ? place_of(*query.before) : std::ssize(lines_);
    for (std::ptrdiff_t step = 0; step < end - begin; ++step) {
      const std::ptrdiff_t place = from == From::kOldest ? begin + step : end - 1 - step;
      const IndexedLine& line = lines_[place];
      if (query.partition && line.partition_hash != partition) continue;
      if (query.subject && line.subject != *query.subject) continue;
      if (query.group && line.group_hash != group) continue;
      if (!kinds.empty() && std::ranges::find(kinds, line.kind_hash) == kinds.end()) continue;
      std::optional<JournalEntry> entry = parse(line);
      if (!entry || !query.matches(*entry) || (test && !test(*entry))) continue;
      return &returned_.try_emplace(place, std::move(*entry)).first->second;
    }
    return nullptr;
  }

  std::optional<Instant> complete_since() override {
    if (!complete_since_) complete_since_.emplace(find_end_of_losses());
    return *complete_since_;
  }

  GroupHomes groups() override { return groups_; }

 private:
  void add_journal(std::uint32_t number) {
    const std::ptrdiff_t first = std::ssize(lines_);
    bool follows_damage = false;
    journals_[number].for_each_line([&](std::int64_t at, std::string_view text) {
      const std::optional<EventOutline> event = outline_json_line(text);
      if (!event) {
        follows_damage = true;
        return;
      }
      if (std::exchange(follows_damage, false)) after_damage_ = std::max(after_damage_, event->id);
      if (event->kind == event::Start::kName && event->broker) started_.insert(*event->broker);
      if (event->group && event->topic) {
        groups_[std::string(*event->group)].insert({std::string(*event->topic), event->partition});
      }
      lines_.push_back(
          {.id = event->id,
           .cause = event->cause,
           .at = at,
           .size = static_cast<std::uint32_t>(text.size()),
           .journal = number,
           .kind_hash = hash_of_name(event->kind),
           .partition_hash = event->topic ? hash_of_name(*event->topic, event->partition) : 0,
           .group_hash = event->group ? hash_of_name(*event->group) : 0,
           .subject =
               event->broker ? *event->broker : broker_of_actor(event->actor).value_or(kNoBroker)});
    });
    ends_in_damage_ |= follows_damage;
    if (std::ssize(lines_) > first) written_.insert(journals_[number].actor);
    const auto added = lines_.begin() + first;
    // Several processes may write to one journal, so its lines can be a little out of order.
    if (!std::ranges::is_sorted(added, lines_.end(), {}, &IndexedLine::id)) {
      std::ranges::sort(added, lines_.end(), {}, &IndexedLine::id);
    }
    if (journals_[number].is_rotated && added != lines_.end()) {
      after_rotation_ = std::max(after_rotation_, added->id);
    }
    std::ranges::inplace_merge(lines_, added, {}, &IndexedLine::id);
  }

  // The place of the first line that has this id or a higher one.
  [[nodiscard]] std::ptrdiff_t place_of(EventId id) const {
    return std::ranges::lower_bound(lines_, id, {}, &IndexedLine::id) - lines_.begin();
  }

  std::optional<JournalEntry> parse(const IndexedLine& line) {
    return parse_json_line(journals_[line.journal].read(line.at, line.size));
  }

  // All ids come from one counter, so a lost event leaves a gap. But a gap alone proves nothing:
  // some ids are never used, such as those that the counter skips after a crash of the host. So a
  // gap counts only if there is another sign of a loss.
  std::optional<Instant> find_end_of_losses() {
    if (lines_.empty()) return now_;
    EventId doubted_before = std::max(after_damage_, after_rotation_);
    const auto lacks_cause = [&](const IndexedLine& line) {
      if (line.cause == EventId::kNone || line.cause < doubted_before) return false;
      const std::ptrdiff_t place = place_of(line.cause);
      return place == std::ssize(lines_) || lines_[place].id != line.cause;
    };
    if (ends_in_damage_ || std::ranges::any_of(lines_, lacks_cause)) {
      // A broker goes on writing to a file that has been deleted, so its latest events leave no
      // gap.
      const auto lacks_journal = [&](BrokerId id) { return !written_.contains(actor_name(id)); };
      if (std::ranges::any_of(started_, lacks_journal)) return now_;
      doubted_before = lines_.back().id;
    }
    if (doubted_before == EventId::kNone) return std::nullopt;
    for (std::ptrdiff_t place = place_of(doubted_before); place >= 0; --place) {
      const EventId previous = place > 0 ? lines_[place - 1].id : EventId::kNone;
      if (lines_[place].id <= after(previous)) continue;
      const std::optional<JournalEntry> entry = parse(lines_[place]);
      return entry ? entry->time : now_;
    }
    return ends_in_damage_ ? std::optional(now_) : std::nullopt;
  }

  Instant now_;
  std::vector<OpenJournal> journals_;
  std::vector<IndexedLine> lines_;                   // In order of id.
  std::map<std::ptrdiff_t, JournalEntry> returned_;  // By their place in `lines_`.
  GroupHomes groups_;
  std::set<BrokerId> started_;               // By ctl.
  std::set<std::string> written_;            // The actors whose journals have an event.
  EventId after_damage_ = EventId::kNone;    // The latest event that follows a damaged line.
  EventId after_rotation_ = EventId::kNone;  // The latest event that begins a rotated file.
  bool ends_in_damage_ = false;
  std::optional<std::optional<Instant>> complete_since_;  // Nothing until it is first asked for.
};

}  // namespace

std::unique_ptr<JournalIndex> index_journal_files(const std::string& folder, Instant now) {
  return std::make_unique<JournalFileIndex>(folder, now);
}

}  // namespace brokerlab::lab
