// The small files of a log folder: checkpoints, producer snapshots, meta.properties and the topic's
// id. Also the sync ledger.
#include "brokerd/io/sync_ledger.h"
#include "brokerd/log/meta_properties.h"
#include "brokerd/wire/big_endian.h"
#include "tests/fuzz/files/log_folder.h"

namespace brokerlab::fuzz {
namespace {

constexpr unsigned kUnchecked = 128;  // The folder is of a release that wrote no checksums.
constexpr const char* kSyncLedger = "synced";

const std::vector<std::pair<std::string, std::string>>& small_files() {
  static const auto kFiles = [] {
    std::vector<std::pair<std::string, std::string>> files{
        {kMetaPropertiesFile, format_meta_properties({BrokerId{1}, "cluster"})},
        {"t-0/partition.metadata", "version: 0\ntopic_id: " + to_string(Uuid{{1, 2, 3}})},
        {"cleaner-offset-checkpoint", format_offsets({{{"t", 0}, Offset{6}}})},
        {kSyncLedger, "version 1\n5 fuzz-scratch/a.log\n0 t-0/a.index\n"}};
    for (const auto& file : LogFolder::sample()) {
      if (!file.first.ends_with(".log") && !file.first.ends_with("index")) files.emplace_back(file);
    }
    return files;
  }();
  return kFiles;
}

void try_round_trips(const std::string& text) {
  if (const auto offsets = parse_offsets(text)) {
    require(parse_offsets(format_offsets(*offsets)) == offsets, "offsets are written as read");
  }
  if (const auto epochs = LeaderEpochCache::parse(text)) {
    require(LeaderEpochCache::parse(epochs->format()).value().entries() == epochs->entries(),
            "epochs are written as read");
  }
  if (const auto producers = ProducerStates::parse(text)) {
    require(ProducerStates::parse(producers->format()).value().format() == producers->format(),
            "producers are written as read");
  }
  if (const auto meta = parse_meta_properties(text)) {
    require(!check_meta_properties(format_meta_properties(*meta), *meta), "a folder stays ours");
  }
}

void try_sync_ledger(const std::string& text) {
  const std::string folder = fresh_folder();
  const std::string ledger = folder + '/' + kSyncLedger;
  write_file(ledger, text);
  write_file(folder + "/a.log", "0123456789");
  const std::int64_t lost = io::lose_unsynced_data(folder, ledger);
  require(lost >= 0 && lost <= 10, "a power cut takes no more than there is");
  io::SyncLedger(ledger).synced("b.log", 7);
  require(io::SyncLedger(ledger).synced_length("b.log") == 7, "a sync is remembered");
}

void run_checkpoints(std::string_view input) {
  const unsigned choice = take_byte(input);
  const std::string& name = small_files()[choice % kUnchecked % small_files().size()].first;
  std::string text(input);
  if (name.ends_with(".snapshot") && text.size() >= 6) {
    wire::store(&text[2], crc32c(input.substr(6)));
  }
  try_round_trips(text);
  if (name == kSyncLedger) return try_sync_ledger(text);
  if (name == kMetaPropertiesFile) return;

  LogFolder folder;
  for (const auto& [path, bytes] : LogFolder::sample()) {
    if (choice < kUnchecked || path != "checkpoint-checksums") folder.put(path, bytes);
  }
  folder.put(name, text);
  folder.start();
  const std::size_t batches = folder.serve_all().size();
  require(folder.log().end() == Offset{16}, "a small file costs no record");
  if (choice >= kUnchecked) return;
  require(batches == 8 && folder.log().high_watermark() <= Offset{14}, "nor hides or shows one");
  for (int offset = 0; offset < 16; ++offset) {
    require(folder.log().epochs().epoch_at(Offset{offset}) == LeaderEpoch{offset / 4 * 2},
            "the epochs are those of the batches");
  }
}

Seeds checkpoint_seeds() {
  Seeds seeds;
  for (unsigned i = 0; i < small_files().size(); ++i) {
    seeds.push_back(with_byte(i, small_files()[i].second));
    seeds.push_back(with_byte(i + kUnchecked, small_files()[i].second));
  }
  return seeds;
}

const Target kCheckpoints("checkpoints", run_checkpoints, checkpoint_seeds);

}  // namespace
}  // namespace brokerlab::fuzz
