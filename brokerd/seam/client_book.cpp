#include "brokerd/seam/client_book.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace brokerlab {
namespace {

using ClientRuns = std::vector<ClientRun>;

// A new run begins after this time, so that a recording can show when the writes came.
constexpr Milliseconds kRunDurationMax{250};

// Puts the runs of each series in the order of their offsets, with no offset in two of them.
void sort_and_trim_runs(ClientRuns& runs) {
  std::ranges::stable_sort(runs, {},
                           [](const ClientRun& run) { return std::pair(run.series, run.from); });
  ClientRuns trimmed;
  trimmed.reserve(runs.size());
  for (ClientRun run : runs) {
    if (!trimmed.empty() && trimmed.back().series == run.series && run.from < trimmed.back().to) {
      trimmed.back().is_pinned |= run.is_pinned;
      if (run.to <= trimmed.back().to) continue;
      run.from = trimmed.back().to;
      run.others = std::min(run.others, run.to - run.from - 1);
    }
    trimmed.push_back(run);
  }
  runs = std::move(trimmed);
}

// Joins each run to the one before it in its series, if `may_join` agrees.
void join_runs(ClientRuns& runs, const auto& may_join) {
  std::size_t kept = 0;
  for (const ClientRun& run : runs) {
    ClientRun* const before = kept == 0 ? nullptr : &runs[kept - 1];
    if (before == nullptr || before->series != run.series || before->is_pinned != 0 ||
        run.is_pinned != 0 || !may_join(*before, run)) {
      runs[kept++] = run;
      continue;
    }
    before->others += run.others + (run.from - before->to);
    before->to = run.to;
    before->began = std::min(before->began, run.began);
    before->last = std::max(before->last, run.last);
  }
  runs.resize(kept);
}

// This forgets only when the offsets came, and not whose they were.
void join_touching_runs(ClientRuns& runs, std::size_t wanted) {
  for (Duration span = kRunDurationMax * 4; runs.size() > wanted; span *= 4) {
    bool any_too_long = false;
    join_runs(runs, [&](const ClientRun& before, const ClientRun& run) {
      if (before.to != run.from || before.others > 0 || run.others > 0) return false;
      const bool fits = run.last - before.began <= span;
      any_too_long |= !fits;
      return fits;
    });
    if (!any_too_long) return;
  }
}

// A log loses records from its end, so each series keeps its latest runs as they are.
void join_oldest_runs(ClientRuns& runs, std::size_t series_count, std::size_t wanted) {
  std::vector<std::size_t> sizes(series_count);
  for (const ClientRun& run : runs) ++sizes[run.series];
  const auto total_with = [&](std::size_t share) {
    std::size_t total = 0;
    for (const std::size_t size : sizes) total += std::min(size, share);
    return total;
  };
  std::size_t share = wanted;
  while (share > 1 && total_with(share) > wanted) share = share * 3 / 4;
  join_runs(runs, [&](const ClientRun& /*before*/, const ClientRun& run) {
    if (sizes[run.series] <= share) return false;
    --sizes[run.series];
    return true;
  });
}

}  // namespace

void ClientNotes::add_topic_from(const ClientNotes& source, const Uuid& topic) {
  std::vector<std::optional<std::uint32_t>> places(source.series.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (source.series[i].topic != topic) continue;
    places[i] = series.size();
    series.push_back(source.series[i]);
  }
  for (const ClientRun& run : source.runs) {
    if (const auto place = places[run.series]) runs.emplace_back(run).series = *place;
  }
}

bool ClientBook::ByBytes::operator()(const ClientSeries& left, const ClientSeries& right) const {
  static_assert(std::has_unique_object_representations_v<ClientSeries>);
  return std::memcmp(&left, &right, sizeof left) < 0;
}

ClientBook::ClientBook(ClientNotes& notes, std::size_t runs_max)
    : notes_(notes), runs_max_(runs_max), join_at_(runs_max) {
  for (const ClientSeries& series : notes.series) admit_name(series);
  for (const ClientRun& run : notes.runs) {
    const ClientSeries& series = notes.series[run.series];
    Offset& end = ends_[{series.topic, series.partition}];
    end = std::max(end, run.to);
  }
}

void ClientBook::add(ClientSeries series, Offset from, Offset to, Instant now) {
  Open& open = open_series(series);
  Offset& end = ends_[{series.topic, series.partition}];
  end = std::max(end, to);
  if (open.latest_run) {
    ClientRun& run = notes_.runs[*open.latest_run];
    if (run.from <= from && from <= run.to && now - run.began <= kRunDurationMax) {
      run.to = std::max(run.to, to);
      run.last = now;
      return on_change(open.latest_run);
    }
  }
  if (notes_.runs.size() >= join_at_) make_room();
  open.latest_run = notes_.runs.size();
  notes_.runs.push_back({.from = from, .to = to, .began = now, .last = now, .series = open.series});
  on_change(open.latest_run);
}

void ClientBook::note_cut(const Uuid& topic, std::int32_t partition, Offset offset) {
  const auto end = ends_.find({topic, partition});
  if (end == ends_.end() || end->second <= offset) return;
  std::map<std::uint32_t, std::size_t> first_beyond;  // By series.
  for (std::size_t i = 0; i < notes_.runs.size(); ++i) {
    const ClientRun& run = notes_.runs[i];
    const ClientSeries& series = notes_.series[run.series];
    if (run.to <= offset || series.partition != partition || series.topic != topic) continue;
    std::size_t& first = first_beyond.try_emplace(run.series, i).first->second;
    if (run.from < notes_.runs[first].from) first = i;
  }
  for (const auto& [series, index] : first_beyond) {
    notes_.runs[index].is_pinned = 1;
    on_change(index);
  }
}

ClientBook::Open& ClientBook::open_series(ClientSeries series) {
  if (const auto found = open_.find(series); found != open_.end()) return found->second;
  if (!admit_name(series)) series.client = ClientSeries::Name(kOtherClients);
  const auto [entry, is_new] = open_.try_emplace(series);
  if (is_new) {
    entry->second.series = notes_.series.size();
    notes_.series.push_back(series);
  }
  return entry->second;
}

bool ClientBook::admit_name(const ClientSeries& series) {
  auto& names = names_[{series.topic, series.is_read != 0}];
  if (names.size() < kClientIdsMax) names.emplace(series.client.view());
  return names.contains(series.client.view());
}

void ClientBook::make_room() {
  const std::size_t wanted = runs_max_ / 2;
  sort_and_trim_runs(notes_.runs);
  join_touching_runs(notes_.runs, wanted);
  if (notes_.runs.size() > wanted) join_oldest_runs(notes_.runs, notes_.series.size(), wanted);
  for (auto& [series, open] : open_) open.latest_run.reset();
  // Each series needs at least one run, so a great many series can pass the limit.
  join_at_ = std::max(runs_max_, notes_.runs.size() + wanted / 2);
  on_change(std::nullopt);
}

}  // namespace brokerlab
