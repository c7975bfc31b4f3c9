// The layout of a log file. Every offset read from it is checked before it is followed.
#include "shm/log.h"

namespace brokerlab::shm {
namespace {

constexpr std::string_view kLogMagic = "BLAB-LOG";

struct LogFacts {
  std::uint64_t file_bytes;
  Zxid snapshot_zxid;
  std::uint64_t snapshot_bytes;
  std::uint32_t snapshot_checksum;
  std::uint32_t shut_down;
  Stamp stamp;
};

struct LogHeader {
  Preamble preamble;  // The checksum is of `facts`.
  LogFacts facts;
  Word reserved;    // The offset of the first byte that no writer has claimed.
  Word first_link;  // The snapshot follows.
};
static_assert(offsetof(LogHeader, reserved) == 72 && sizeof(LogHeader) == 88);

struct RecordFacts {
  Zxid zxid;
  RecordKind kind;
  std::uint32_t payload_bytes;
};

struct RecordHeader {
  Word link;
  RecordFacts facts;
  std::uint32_t checksum;  // Of `facts` and the payload, which follows.
  std::uint32_t unused;
};
static_assert(offsetof(RecordHeader, link) == 0 && sizeof(RecordHeader) == 32);

// A link is zero at the end of the chain. Otherwise its low 48 bits are an offset, or kSealBit and
// a serial, and the rest check them: one flipped bit must not look like the end, or like a seal.
constexpr int kLinkValueBits = 48;
constexpr std::uint64_t kSealBit = std::uint64_t{1} << (kLinkValueBits - 1);

std::uint64_t make_link(std::uint64_t value) {
  const std::uint64_t check = checksum_of(bytes_of(value)) | 1U;
  return check << kLinkValueBits | value;
}

constexpr std::uint64_t word_aligned(std::uint64_t size) {
  return (size + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
}

std::uint32_t record_checksum(const RecordFacts& facts, std::string_view payload) {
  return checksum_of(payload, checksum_of(bytes_of(facts)));
}

const LogFacts& facts_of(const MappedFile& file) { return file.at<LogHeader>(0).facts; }

}  // namespace

Stamp Stamp::make(Instant lab_time, std::uint64_t last_event) {
  return {lab_time, std::chrono::system_clock::now().time_since_epoch(), last_event};
}

bool apply_record(const Record& record, Tree& tree, std::vector<Notification>& changes) {
  if (record.kind == RecordKind::kShutdown || record.kind == RecordKind::kResume) {
    tree.skip_zxids(1);
    return true;
  }
  if (record.kind != RecordKind::kTransaction) return false;
  const std::optional<Transaction> transaction = decode_transaction(record.payload, record.version);
  return transaction && tree.apply(*transaction, changes).code == Code::kOk;
}

std::optional<Log> Log::create(const std::string& folder, std::uint64_t serial, const Tree& tree,
                               const Beginning& beginning) {
  const std::string snapshot = Snapshot::encode(tree);
  const std::uint64_t records_begin = word_aligned(sizeof(LogHeader) + snapshot.size());
  // Room that grows with the snapshot keeps the cost of snapshots per record constant.
  const std::uint64_t size = records_begin + std::max(beginning.room, snapshot.size());
  MappedFile file = MappedFile::create(numbered_path(folder, kLogDraftPrefix, serial), size);

  auto& header = file.at<LogHeader>(0);
  header.facts = {.file_bytes = size,
                  .snapshot_zxid = tree.last_zxid(),
                  .snapshot_bytes = snapshot.size(),
                  .snapshot_checksum = checksum_of(snapshot),
                  .shut_down = beginning.shut_down,
                  .stamp = beginning.stamp};
  header.preamble = Preamble::make(kLogMagic, checksum_of(bytes_of(header.facts)), kLogVersion);
  header.reserved = records_begin;
  snapshot.copy(file.data() + sizeof header, snapshot.size());

  file.sync();
  if (!file.rename(numbered_path(folder, kLogPrefix, serial))) return std::nullopt;
  sync_folder(folder);
  return Log(std::move(file));
}

Log::Log(MappedFile file) : file_(std::move(file)) {
  require_format(file_, kLogMagic, kLogVersion);
  const auto& header = file_.at<LogHeader>(0);
  if (header.preamble.checksum != checksum_of(bytes_of(header.facts))) {
    refuse_damaged(file_.path(), "its header's checksum is wrong");
  }
  records_begin_ = records_end_ = word_aligned(sizeof header + header.facts.snapshot_bytes);
  link_offset_ = offsetof(LogHeader, first_link);
  zxid_ = header.facts.snapshot_zxid;
  shut_down_ = header.facts.shut_down != 0;
}

Stamp Log::stamp() const { return facts_of(file_).stamp; }

Tree Log::load_snapshot() const {
  const LogFacts& facts = facts_of(file_);
  const std::string_view bytes = file_.bytes(sizeof(LogHeader), facts.snapshot_bytes);
  if (checksum_of(bytes) != facts.snapshot_checksum) {
    refuse_damaged(file_.path(), "its snapshot's checksum is wrong");
  }
  std::optional<Tree> tree = Snapshot::decode(bytes, version());
  if (!tree || tree->last_zxid() != facts.snapshot_zxid) {
    refuse_damaged(file_.path(), "its snapshot is not a tree");
  }
  return std::move(*tree);
}

void Log::require_whole() const {
  if (file_.size() < facts_of(file_).file_bytes) refuse_damaged(file_.path(), "it is cut short");
}

Log::Next Log::peek() const {
  const std::uint64_t link = file_.at<Word>(link_offset_);
  if (link == 0) return {.kind = Next::Kind::kEnd};
  const Next damage{.kind = Next::Kind::kDamage};
  const std::uint64_t offset = link & (2 * kSealBit - 1);
  if (link != make_link(offset)) return damage;
  if ((offset & kSealBit) != 0) return {.kind = Next::Kind::kSeal, .target = offset - kSealBit};

  if (offset < records_begin_ || offset != word_aligned(offset)) return damage;
  if (!file_.holds(offset, sizeof(RecordHeader))) return damage;
  const auto& header = file_.at<RecordHeader>(offset);
  const RecordFacts facts = header.facts;
  if (facts.zxid != zxid_ + 1) return damage;  // Which also rules out a cycle.
  if (!file_.holds(offset + sizeof header, facts.payload_bytes)) return damage;
  const std::string_view payload = file_.bytes(offset + sizeof header, facts.payload_bytes);
  if (header.checksum != record_checksum(facts, payload)) return damage;
  return {
      .kind = Next::Kind::kRecord, .record = {facts.kind, payload, version()}, .target = offset};
}

void Log::pass(const Next& next) {
  link_offset_ = next.target;
  records_end_ = std::max(records_end_, next.target + room_for(next.record));
  shut_down_ = next.record.kind == RecordKind::kShutdown;
  ++zxid_;
}

std::size_t Log::room_for(const Record& record) {
  return word_aligned(sizeof(RecordHeader) + record.payload.size());
}

std::optional<std::uint64_t> Log::reserve(const Record& record) {
  if (version() < kLogVersion) return std::nullopt;
  const std::uint64_t offset = file_.at<LogHeader>(0).reserved.fetch_add(room_for(record));
  // A damaged word counts as a full log, and the next generation leaves it behind.
  if (offset < records_end_ || offset != word_aligned(offset)) return std::nullopt;
  if (!file_.holds(offset, room_for(record))) return std::nullopt;
  return offset;
}

bool Log::publish(std::uint64_t offset, const Record& record) {
  auto& header = file_.at<RecordHeader>(offset);
  header.link = 0;
  header.facts = {zxid_ + 1, record.kind, static_cast<std::uint32_t>(record.payload.size())};
  header.checksum = record_checksum(header.facts, record.payload);
  record.payload.copy(file_.data() + offset + sizeof header, record.payload.size());
  return swap_link(make_link(offset));
}

bool Log::seal(std::uint64_t successor) { return swap_link(make_link(kSealBit | successor)); }

bool Log::swap_link(std::uint64_t link) {
  std::uint64_t end = 0;
  return file_.at<Word>(link_offset_).compare_exchange_strong(end, link);
}

}  // namespace brokerlab::shm
