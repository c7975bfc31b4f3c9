// `record` and `replay`.
#include <fmt/core.h>
#include <sys/stat.h>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/explain/replay/film.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kTellingStartBytes = 1024;

// A slip of the name must not cost the user a file.
void write_over_own_kind(const std::string& path, std::string_view contents,
                         bool (*is_own)(std::string_view)) {
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0 &&
      (!S_ISREG(status.st_mode) ||
       (status.st_size > 0 && !is_own(read_file(path, kTellingStartBytes).value_or(""))))) {
    throw BadUsage(in_quotes(path) + " exists, and ctl did not make it. Choose another name.");
  }
  replace_file(absolute_path(path), contents);
}

Output run_record(Context& context, const Arguments& arguments) {
  const std::string& path = arguments.text("FILE");
  const Recording recording = take_recording(context);
  const std::string text = format_recording(recording);
  if (text.size() > kRecordingBytesMax) {
    throw Refused(fmt::format("This lab's past comes to {}, and a recording holds at most 256 MiB.",
                              format_size(std::ssize(text))));
  }
  write_over_own_kind(path, text, is_recording);
  return {
      fmt::format("Saved {} and {} to {}. To see them: ctl replay {}",
                  format_duration(recording.end.time_since_epoch()),
                  counted(std::ssize(recording.events), "event"), printable(path), printable(path)),
      Json::object({{"file", path}, {"events", recording.events.size()}})};
}

Recording load_recording(const std::string& path) {
  try {
    const std::optional<std::string> text = read_file(path, kRecordingBytesMax + 1);
    if (!text) throw BadUsage("There is no such file.");
    if (text->size() > kRecordingBytesMax) throw BadUsage("A recording has at most 256 MiB.");
    return parse_recording(*text);
  } catch (const BadUsage& error) {
    throw BadUsage(fmt::format("Cannot replay {}. {}", in_quotes(path), error.what()));
  }
}

Output run_replay(Context& context, const Arguments& arguments) {
  const std::string document = page_document(film_of(load_recording(arguments.text("FILE"))));
  if (arguments.has("--html")) {
    const std::string& path = arguments.text("--html");
    write_over_own_kind(path, document, [](std::string_view start) {
      return start.find("<title>Brokerlab</title>") != std::string_view::npos;
    });
    return {fmt::format("Wrote {} ({}). It opens in a browser, and needs nothing else.",
                        printable(path), format_size(std::ssize(document))),
            Json::object({{"file", path}})};
  }
  const HttpServer server({chosen_port(arguments)}, [&](const HttpRequest& request) {
    return request.path == "/" ? html_response(document) : HttpResponse{404, "No such page.\n"};
  });
  serve_until_interrupted(context, server.url() + "/", "Open that address.");
  return {.streamed = true};
}

}  // namespace

std::vector<Command> recording_commands() {
  return {{.words = "record",
           .summary = "Save all that has happened in the lab as one file",
           .example = "record monday.rec",
           .use = Command::Use::kLooks,
           .parameters = {{"FILE", text_type("FILE"), "Where to save it", Count::kOne}},
           .run = run_record},
          {.words = "replay",
           .summary = "Scrub through a recording on a page, with no broker running",
           .example = "replay monday.rec --html monday.html",
           .use = Command::Use::kLooks,
           .parameters = {{"FILE", text_type("FILE"), "From `ctl record`", Count::kOne},
                          {"--html", text_type("OUT"), "Write the page to a file, to hand out"},
                          port_parameter()},
           .run = run_replay}};
}

}  // namespace brokerlab::lab
