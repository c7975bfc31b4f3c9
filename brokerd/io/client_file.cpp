#include "brokerd/io/client_file.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "brokerd/io/tap_words.h"

namespace brokerlab::io {
namespace {

constexpr std::string_view kClientFileMagic = "BLAB-CLI";
constexpr std::string_view kClientFilePrefix = "clients-";

struct ClientFileHeader {
  shm::Preamble preamble;
  std::uint64_t series_room;
  // Each count is raised after the item that it adds has been written.
  shm::Word series_count;
  shm::Word run_count;
};
static_assert(sizeof(ClientSeries) == 160 && offsetof(ClientSeries, client) == 32);
static_assert(sizeof(ClientRun) == 48 && offsetof(ClientRun, series) == 40);

std::size_t place_of_series(std::size_t index) {
  return kTapHeaderBytes + index * sizeof(ClientSeries);
}

std::size_t place_of_run(std::size_t series_room, std::size_t index) {
  return place_of_series(series_room) + index * sizeof(ClientRun);
}

// With a topic, the runs are read only if some series is about that topic.
ClientNotes load_client_notes(const std::string& path, const Uuid* topic = nullptr) {
  ClientNotes notes;
  const auto file = open_tap_file(path, kClientFileMagic);
  if (!file) return notes;
  const auto& header = file->at<ClientFileHeader>(0);
  const std::uint64_t run_count = header.run_count;  // First, so that each run's series is there.
  const std::uint64_t series_count = header.series_count;
  if (series_count > header.series_room || header.series_room > file->size()) {
    shm::refuse_damaged(path, "its counts are impossible");
  }
  for (std::size_t i = 0; i < series_count; ++i) {
    notes.series.push_back(load_words<ClientSeries>(*file, place_of_series(i)));
  }
  if (topic != nullptr && std::ranges::count(notes.series, *topic, &ClientSeries::topic) == 0) {
    return {};
  }
  for (std::size_t i = 0; i < run_count; ++i) {
    const auto run = load_words<ClientRun>(*file, place_of_run(header.series_room, i));
    if (run.to == Offset{0}) continue;  // A crash of the host has lost this page.
    if (run.series >= series_count || run.from < Offset{0} || run.to <= run.from ||
        run.others < 0 || run.count() <= 0) {
      shm::refuse_damaged(path, "it has an impossible run of offsets");
    }
    notes.runs.push_back(run);
  }
  return notes;
}

}  // namespace

ClientFile::ClientFile(std::string folder, const std::string& owner)
    : folder_(std::move(folder)),
      name_(std::string(kClientFilePrefix) + owner),
      notes_(load_client_notes(shm::path_in(folder_, name_))) {}

void ClientFile::store(std::optional<std::size_t> run) {
  if (!run || !file_) return write_new_file();
  auto& header = file_->at<ClientFileHeader>(0);
  const std::size_t place = place_of_run(header.series_room, *run);
  if (notes_.series.size() > header.series_room || !file_->holds(place, sizeof(ClientRun))) {
    return write_new_file();
  }
  for (std::size_t i = header.series_count; i < notes_.series.size(); ++i) {
    store_words(*file_, place_of_series(i), notes_.series[i]);
    header.series_count.store(i + 1, std::memory_order_release);
  }
  store_words(*file_, place, notes_.runs[*run]);
  header.run_count.store(notes_.runs.size(), std::memory_order_release);
}

void ClientFile::write_new_file() {
  const std::size_t series_room = std::bit_ceil(std::max<std::size_t>(notes_.series.size(), 16));
  const std::size_t run_room = std::bit_ceil(std::max<std::size_t>(notes_.runs.size() + 1, 256));
  shm::MappedFile file =
      draft_tap_file(folder_, name_, place_of_run(series_room, run_room), kClientFileMagic);
  auto& header = file.at<ClientFileHeader>(0);
  header.series_room = series_room;
  header.series_count = notes_.series.size();
  header.run_count = notes_.runs.size();
  std::memcpy(file.data() + place_of_series(0), notes_.series.data(),
              notes_.series.size() * sizeof(ClientSeries));
  std::memcpy(file.data() + place_of_run(series_room, 0), notes_.runs.data(),
              notes_.runs.size() * sizeof(ClientRun));
  (void)file.rename(shm::path_in(folder_, name_));
  file_ = std::move(file);
}

ClientNotes read_client_notes(const LabFolder& lab, const Uuid& topic) {
  ClientNotes notes;
  for (const std::string& name : shm::names_in(lab.tap(), kClientFilePrefix)) {
    notes.add_topic_from(load_client_notes(shm::path_in(lab.tap(), name), &topic), topic);
  }
  return notes;
}

}  // namespace brokerlab::io
