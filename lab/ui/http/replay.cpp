// `replay`: shows a recording on a page.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/files.h"
#include "lab/cluster/own_file.h"
#include "lab/explain/replay/frames.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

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
  const std::string document = page_document(replay_json(load_recording(arguments.text("FILE"))));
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

Command replay_command() {
  return {.words = "replay",
          .summary = "Step through a recording on a page, with no broker running",
          .example = "replay monday.rec --html monday.html",
          .use = Command::Use::kLooks,
          .traits = kTakesOver,
          .parameters = {{"FILE", text_type("FILE"), "From `ctl record`", Count::kOne},
                         {"--html", text_type("OUT"), "Write the page to a file, to hand out"},
                         port_parameter()},
          .run = run_replay};
}

}  // namespace brokerlab::lab
