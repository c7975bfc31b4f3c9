// Making and opening the hub, and following its words to the files that they name.
#include "shm/hub.h"

#include "shm/futex.h"

namespace brokerlab::shm {
namespace {

constexpr std::string_view kHubMagic = "BLAB-HUB";
constexpr std::string_view kHubName = "hub";

}  // namespace

Hub::Hub(std::string folder, MappedFile file)
    : folder_(std::move(folder)), file_(std::move(file)), words_(&file_.at<HubWords>(0)) {}

Hub Hub::create(const std::string& folder, Instant origin) {
  Hub hub(folder, MappedFile::create(path_in(folder, kHubName), sizeof(HubWords)));
  hub->preamble = Preamble::make(kHubMagic, checksum_of(bytes_of(origin)));
  hub->origin = origin;
  hub->log_serial = kFirstSerial;
  hub->settings_serial = kFirstSerial;
  hub->last_serial = kFirstSerial;
  hub->speed_limit = 1;
  return hub;
}

std::optional<Hub> Hub::open(const std::string& folder) {
  const std::optional<MappedFile> file = MappedFile::open(path_in(folder, kHubName));
  if (!file) return std::nullopt;
  require_format(*file, kHubMagic);
  Hub hub(folder, *file);
  if (hub->preamble.checksum != checksum_of(bytes_of(hub->origin))) {
    refuse_damaged(file->path(), "its checksum is wrong");
  }
  return hub;
}

std::uint64_t Hub::draw_serial(std::uint64_t above) const {
  raise_to(words_->last_serial, above);
  return ++words_->last_serial;
}

Hub::Named Hub::open_named(const Word& serial, std::string_view prefix) const {
  while (true) {
    const std::uint64_t seen = serial.load();
    const std::string path = numbered_path(folder_, prefix, seen);
    if (std::optional<MappedFile> file = MappedFile::open(path)) return {seen, std::move(*file)};
    // A file is unlinked only after the word has moved on.
    if (serial.load() == seen) refuse_damaged(file_.path(), "it names " + path + ", which is gone");
  }
}

MappedFile Hub::open_or_make(const std::string& path, std::string_view draft_prefix,
                             std::string_view magic, std::size_t size) const {
  while (true) {
    if (std::optional<MappedFile> file = MappedFile::open(path)) {
      require_format(*file, magic);
      return std::move(*file);
    }
    const MappedFile draft =
        MappedFile::create(numbered_path(folder_, draft_prefix, draw_serial(0)), size);
    draft.at<Preamble>(0) = Preamble::make(magic, 0);
    link_if_free(draft.path(), path);
    remove_file(draft.path());
  }
}

void Hub::ring() const {
  ++words_->bell;
  futex_wake_all(words_->bell);
}

}  // namespace brokerlab::shm
