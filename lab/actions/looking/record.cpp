// `record`: saves a lab's history, for `replay`.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/actions/commands.h"
#include "lab/cluster/own_file.h"
#include "lab/explain/replay/recording.h"

namespace brokerlab::lab {
namespace {

Output run_record(Context& context, const Arguments& arguments) {
  const std::string& path = arguments.text("FILE");
  const Recording recording = take_recording(context);
  const std::string text = format_recording(recording);
  if (text.size() > kRecordingBytesMax) {
    throw Refused(fmt::format("This lab's history takes {}, and a recording holds at most 256 MiB.",
                              format_size(std::ssize(text))));
  }
  write_over_own_kind(path, text, is_recording);
  return {
      fmt::format("Saved {} and {} to {}. To see them: ctl replay {}",
                  format_duration(recording.end.time_since_epoch()),
                  counted(std::ssize(recording.events), "event"), printable(path), printable(path)),
      Json::object({{"file", path}, {"events", recording.events.size()}})};
}

}  // namespace

Command record_command() {
  return {.words = "record",
          .summary = "Save all that has happened in the lab as one file",
          .example = "record monday.rec",
          .use = Command::Use::kLooks,
          .traits = {.reveals_mystery = true},
          .needs = {Feature::kJournals},
          .parameters = {{"FILE", text_type("FILE"), "Where to save it", Count::kOne}},
          .run = run_record};
}

}  // namespace brokerlab::lab
