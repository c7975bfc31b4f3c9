// `web`: serves the page, and does what its buttons ask.
#include <fmt/core.h>

#include "brokerd/base/text.h"
#include "lab/cluster/timing.h"
#include "lab/command/table.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/host_addresses.h"
#include "lab/ui/http/live_site.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

constexpr std::size_t kHostNameBytesMax = 253;

Type host_type() {
  return {
      "HOST",
      [](const std::string& text) {
        if (text.empty() || text.size() > kHostNameBytesMax ||
            text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") != std::string::npos) {
          throw BadUsage(in_quotes(text) +
                         " should be an IPv4 address or a host name, such as 192.168.1.20.");
        }
      },
      true};
}

void check_web(const Arguments& arguments) {
  if (arguments.has("--address") && !arguments.has("--share"))
    throw BadUsage("--address says where the class finds this machine. Add --share.");
}

struct Invitation {
  std::string vote_url;
  std::string advice;
};

Invitation invitation_to(int port, const Arguments& arguments) {
  std::vector<std::string> hosts =
      arguments.has("--address") ? arguments.all("--address") : host_addresses();
  std::string remark;
  if (hosts.empty()) {
    hosts = {"127.0.0.1"};
    remark = "\nThis machine has no network address, so no phone can reach it.";
  } else if (hosts.size() > 1) {
    remark = "\nIf phones cannot open that, try --address " +
             listed({hosts.begin() + 1, hosts.end()}, "or");
  }
  const std::string site = fmt::format("http://{}:{}", hosts[0], port);
  return {site + kVotePath,
          fmt::format("\nAnyone who can reach this machine may look: {0}/\n"
                      "Students answer at {0}{1}, which the page shows as a QR code.{2}",
                      site, kVotePath, remark)};
}

Output run_web(const BackendMaker& make_real, const SimulatedRunMaker& simulate, Context& context,
               const Arguments& arguments) {
  const bool simulates = arguments.has("--sim");
  if (simulates && context.folder_chosen)
    throw BadUsage("A simulated lab has no folder to choose. Leave out --lab or --sim.");
  PageOptions options{simulate, simulates ? nullptr : context.backend(), make_real};
  if (arguments.has("--timing")) options.timing = arguments.text("--timing");
  std::optional<std::string> script;
  if (arguments.has("FILE")) script = arguments.text("FILE");
  const bool shares = arguments.has("--share");
  LiveSite site(std::move(options), shares, script);
  const std::string lab_folder = simulates ? "" : context.folder;
  const std::string token = unguessable_text();
  const auto answer = std::bind_front(&LiveSite::answer, &site);
  // The class gets a server of its own, so that no crowd can use up the teacher's connections.
  std::optional<HttpServer> class_server;
  if (shares)
    class_server.emplace(HttpOptions{chosen_port(arguments), token, true, lab_folder}, answer);
  const HttpServer server({shares ? 0 : chosen_port(arguments), token, false, lab_folder}, answer);
  std::string advice = "Open that address. Anyone with the whole address can act on the lab.";
  if (simulates)
    advice +=
        "\nA cluster that you start there is simulated: no outside client can connect, and it ends "
        "with this command.";
  Json::Fields fields;
  if (class_server) {
    const Invitation invitation = invitation_to(class_server->port(), arguments);
    site.invite_to(invitation.vote_url);
    advice += invitation.advice;
    fields.emplace_back("vote_url", invitation.vote_url);
  }
  serve_until_interrupted(context, server.url() + "/#" + token, advice, fields);
  site.close();
  return {.streamed = true};
}

}  // namespace

Command web_command(const BackendMaker& make_real, const SimulatedRunMaker& simulate) {
  return {.words = "web",
          .summary = "Open the lab on a page: the course, and the cluster live",
          .example = "web --port 8080 --share",
          .use = Command::Use::kLooks,
          .traits = {.takes_over = true, .never_ends = true, .ignores_challenge = true},
          .needs = {Feature::kJournals},
          .parameters =
              {{"FILE", text_type("FILE"), "A script or a challenge of your own, to start there"},
               port_parameter(),
               {"--share", flag_type(), "Let others look, and answer predictions on their phones"},
               {"--address", host_type(), "For --share: this machine's address in the QR code"},
               {"--timing", choice_type(timing_names()), "For the course (default class)"},
               {"--sim", flag_type(), "With a simulated cluster, and no processes"}},
          .check = check_web,
          .run = std::bind_front(run_web, make_real, simulate)};
}

}  // namespace brokerlab::lab
