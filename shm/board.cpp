// A slot is one word that names a page, and a page is a file that holds one post.
//
// A writer owns two pages and fills the one that the slot does not name, so the word always names a
// whole post, wherever the writer is killed or stopped. No two writers share a page. A reader
// copies the page, and tries again only if a later post has overwritten it meanwhile.
#include "shm/board.h"

#include <unistd.h>

#include <algorithm>

#include "shm/boot.h"

namespace brokerlab::shm {
namespace {

constexpr std::string_view kSlotMagic = "BLAB-SLT";
constexpr std::string_view kPageMagic = "BLAB-PST";
constexpr std::string_view kSlotPrefix = "slot.";
constexpr std::string_view kSlotDraftPrefix = "slot-draft.";
constexpr std::size_t kPageBytesMin = 4096;

struct SlotWords {
  Preamble preamble;  // The checksum is unused.
  Word head;          // Bit 0 is "stale", 1 to 27 the page, 28 to 63 the post's number.
  Word last_page;
  Word rings_heard;  // These three are the pulse. This one is written last, and read first.
  Word work_done;
  Word next_deadline;
};
static_assert(sizeof(SlotWords) == 56);

constexpr std::uint64_t kStaleBit = 1;
constexpr int kNumberShift = 28;
std::uint64_t number_in(std::uint64_t head) { return head >> kNumberShift; }
std::uint64_t page_in(std::uint64_t head) { return head % (std::uint64_t{1} << kNumberShift) >> 1; }

struct PostFacts {
  std::uint64_t number;
  std::int32_t pid;
  std::uint32_t payload_bytes;
};

struct PageHeader {
  Preamble preamble;  // The checksum is of `facts` and the payload, which follows.
  PostFacts facts;
};
static_assert(sizeof(PageHeader) == 32);

std::string slot_path(const std::string& home, std::int32_t slot) {
  return path_in(home, kSlotPrefix) + std::to_string(slot);
}

std::string page_prefix(std::int32_t slot) { return "post." + std::to_string(slot) + '.'; }

std::optional<MappedFile> open_slot(const std::string& home, std::int32_t slot) {
  std::optional<MappedFile> file = MappedFile::open(slot_path(home, slot));
  if (file) require_format(*file, kSlotMagic);
  return file;
}

MappedFile open_or_make_slot(const Hub& hub, std::int32_t slot) {
  return hub.open_or_make(slot_path(hub.folder(), slot), kSlotDraftPrefix, kSlotMagic,
                          sizeof(SlotWords));
}

// Nothing, unless the copy is one whole post.
std::optional<Post> copy_post(const MappedFile& page) {
  require_format(page, kPageMagic);
  const PageHeader header = page.at<PageHeader>(0);
  if (!page.holds(sizeof header, header.facts.payload_bytes)) return std::nullopt;
  Post post{.payload = std::string(page.bytes(sizeof header, header.facts.payload_bytes)),
            .pid = header.facts.pid,
            .number = header.facts.number};
  const std::uint32_t checksum = checksum_of(post.payload, checksum_of(bytes_of(header.facts)));
  if (checksum != header.preamble.checksum) return std::nullopt;
  return post;
}

}  // namespace

struct BoardWriter::State {
  struct Page {
    std::uint64_t serial;
    MappedFile file;
  };

  State(const Hub& hub, std::int32_t slot)
      : home(hub.folder()), prefix(page_prefix(slot)), slot_file(open_or_make_slot(hub, slot)) {}

  [[nodiscard]] SlotWords& words() const { return slot_file.at<SlotWords>(0); }
  [[nodiscard]] bool try_post(std::string_view payload);
  void replace_spare(std::size_t payload_bytes);

  std::string home;
  std::string prefix;
  MappedFile slot_file;
  std::optional<Page> shown;
  std::optional<Page> spare;
};

void BoardWriter::State::replace_spare(std::size_t payload_bytes) {
  if (spare) remove_file(spare->file.path());
  spare.reset();
  const std::uint64_t serial = ++words().last_page;
  const std::size_t size =
      std::bit_ceil(std::max(sizeof(PageHeader) + payload_bytes, kPageBytesMin));
  spare = {serial, MappedFile::create(numbered_path(home, prefix, serial), size)};
  spare->file.at<PageHeader>(0).preamble = Preamble::make(kPageMagic, 0);
}

bool BoardWriter::State::try_post(std::string_view payload) {
  std::uint64_t head = words().head;
  const std::uint64_t number = number_in(head) + 1;
  // Another writer that has posted since will unlink our pages, so we need new ones.
  const bool taking_over = !shown || shown->serial != page_in(head);
  if (taking_over || !spare || !spare->file.holds(sizeof(PageHeader), payload.size())) {
    replace_spare(payload.size());
  }
  if (taking_over) shown.reset();

  auto& header = spare->file.at<PageHeader>(0);
  header.facts = {number, getpid(), static_cast<std::uint32_t>(payload.size())};
  header.preamble.checksum = checksum_of(payload, checksum_of(bytes_of(header.facts)));
  payload.copy(spare->file.data() + sizeof header, payload.size());

  while (!words().head.compare_exchange_weak(head, number << kNumberShift | spare->serial << 1)) {
    if (number_in(head) + 1 != number) return false;
  }
  std::swap(shown, spare);
  if (taking_over) remove_numbered_below(home, prefix, shown->serial);
  return true;
}

BoardWriter::BoardWriter(const std::string& folder, std::int32_t slot, const Options& options)
    : state_(std::make_unique<State>(open_hub(folder, options), slot)) {}
BoardWriter::~BoardWriter() = default;

void BoardWriter::mark_stale() { state_->words().head |= kStaleBit; }

void BoardWriter::set_pulse(const Pulse& pulse) {
  SlotWords& words = state_->words();
  words.next_deadline = pulse.next_deadline.time_since_epoch().count();
  words.work_done = pulse.work_done;
  words.rings_heard = pulse.rings_heard;
}

bool BoardWriter::post(std::string_view payload) {
  if (payload.size() > kPostBytesMax) return false;
  while (!state_->try_post(payload)) {
  }
  return true;
}

std::optional<Post> read_board(const std::string& folder, std::int32_t slot,
                               const Options& options) {
  const std::string home = boot_folder(folder, options);
  const std::optional<MappedFile> slot_file = open_slot(home, slot);
  if (!slot_file) return std::nullopt;
  const Word& head = slot_file->at<SlotWords>(0).head;
  while (true) {
    const std::uint64_t before = head;
    if (number_in(before) == 0) return std::nullopt;
    const std::string path = numbered_path(home, page_prefix(slot), page_in(before));
    const std::optional<MappedFile> page = MappedFile::open(path);
    std::optional<Post> post = page ? copy_post(*page) : std::nullopt;
    const std::uint64_t after = head;
    if (post && post->number >= number_in(before) && post->number <= number_in(after)) {
      post->stale = post->number < number_in(after) || (after & kStaleBit) != 0;
      return post;
    }
    if (number_in(after) == number_in(before)) {
      refuse_damaged(path, "it is not the whole post that " + slot_file->path() + " names");
    }
  }
}

std::optional<Pulse> read_pulse(const std::string& folder, std::int32_t slot,
                                const Options& options) {
  const std::optional<MappedFile> slot_file = open_slot(boot_folder(folder, options), slot);
  if (!slot_file) return std::nullopt;
  const SlotWords& words = slot_file->at<SlotWords>(0);
  return Pulse{static_cast<std::uint32_t>(words.rings_heard), words.work_done,
               Instant(Duration(static_cast<std::int64_t>(words.next_deadline)))};
}

std::vector<std::int32_t> board_slots(const std::string& folder, const Options& options) {
  std::vector<std::int32_t> slots;
  for (const std::int64_t slot : numbers_in(boot_folder(folder, options), kSlotPrefix)) {
    slots.push_back(static_cast<std::int32_t>(slot));
  }
  return slots;
}

}  // namespace brokerlab::shm
