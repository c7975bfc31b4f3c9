#include "brokerd/log/sparse_index.h"

#include "brokerd/wire/big_endian.h"

namespace brokerlab {
namespace {

constexpr std::size_t kRecentEntriesMax = 256;  // With more, the older half goes to the file.

}  // namespace

SparseIndex::SparseIndex(Disk& disk, std::string path, std::int64_t key_bytes)
    : disk_(disk),
      path_(std::move(path)),
      key_bytes_(key_bytes),
      entry_bytes_(key_bytes + std::int64_t{sizeof(Entry::value)}) {}

// How many entries at the front satisfy `holds`, by binary search.
std::int64_t SparseIndex::count_while(const auto& holds) {
  std::int64_t low = !recent_.empty() && holds(recent_.front()) ? stored_ : 0;
  for (std::int64_t high = size(); low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (holds(at(middle))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool SparseIndex::load() {
  stored_ = file().size() / entry_bytes_;
  return file().size() % entry_bytes_ == 0;
}

void SparseIndex::write_out() {
  store_oldest(recent_.size());
  recent_.shrink_to_fit();
}

void SparseIndex::append(Entry entry) {
  recent_.push_back(entry);
  if (recent_.size() > kRecentEntriesMax) store_oldest(kRecentEntriesMax / 2);
}

void SparseIndex::truncate_from_value(std::int32_t value) {
  const std::int64_t kept = count_while([&](const Entry& entry) { return entry.value < value; });
  stored_ = std::min(stored_, kept);
  recent_.resize(kept - stored_);
  if (file_) file_->truncate(stored_ * entry_bytes_);
}

std::optional<SparseIndex::Entry> SparseIndex::last() {
  if (size() == 0) return std::nullopt;
  return at(size() - 1);
}

std::optional<SparseIndex::Entry> SparseIndex::floor(std::int64_t key) {
  const std::int64_t count = count_while([&](const Entry& entry) { return entry.key <= key; });
  if (count == 0) return std::nullopt;
  return at(count - 1);
}

SparseIndex::Entry SparseIndex::at(std::int64_t index) {
  if (index >= stored_) return recent_.at(index - stored_);
  const Bytes bytes = file().read(index * entry_bytes_, entry_bytes_);
  if (std::ssize(bytes) < entry_bytes_) return {};  // The disk has failed.
  return decode(bytes.data());
}

std::deque<SparseIndex::Entry> SparseIndex::entries() {
  std::deque<Entry> all;
  const Bytes bytes = file().read(0, stored_ * entry_bytes_);
  for (std::int64_t at = 0; at + entry_bytes_ <= std::ssize(bytes); at += entry_bytes_) {
    all.push_back(decode(bytes.data() + at));
  }
  all.insert(all.end(), recent_.begin(), recent_.end());
  return all;
}

SparseIndex::Entry SparseIndex::decode(const char* bytes) const {
  return {key_bytes_ == 8 ? wire::load<std::int64_t>(bytes) : wire::load<std::int32_t>(bytes),
          wire::load<std::int32_t>(bytes + key_bytes_)};
}

void SparseIndex::store_oldest(std::size_t count) {
  std::string bytes;
  for (std::size_t i = 0; i < count; ++i) {
    char entry[sizeof(Entry::key) + sizeof(Entry::value)];
    wire::store(entry, recent_[i].key);
    wire::store(entry + sizeof(Entry::key), recent_[i].value);
    bytes.append(std::end(entry) - entry_bytes_, std::end(entry));
  }
  file().append(bytes);
  stored_ += static_cast<std::int64_t>(count);
  recent_.erase(recent_.begin(), recent_.begin() + static_cast<std::ptrdiff_t>(count));
}

File& SparseIndex::file() {
  if (!file_) file_ = disk_.open(path_);
  return *file_;
}

}  // namespace brokerlab
