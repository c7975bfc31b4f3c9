// `metrics --serve`: lets Prometheus scrape the brokers.
#include <thread>

#include "brokerd/base/text.h"
#include "lab/actions/looking/prometheus.h"
#include "lab/cluster/context.h"
#include "lab/cluster/selectors.h"
#include "lab/command/capturing_console.h"
#include "lab/ui/http/commands.h"
#include "lab/ui/http/server.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kServePoll{100};

// /metrics/ID plays the part of one broker's own exporter, which is down when its broker is.
HttpResponse answer_scrape(Backend& shared, const std::string& selector,
                           const HttpRequest& request) {
  const std::string_view path = request.path;
  constexpr std::string_view kOneBroker = "/metrics/";
  const std::shared_ptr<Backend> lab = shared.open_again();
  const BackendTurn turn(*lab);
  CapturingConsole console;
  Context context(lab, console);
  if (!context.has_lab()) return {503, "The lab is gone.\n"};
  const Snapshot cluster = context.snapshot();
  BrokerList brokers = match_brokers(cluster, selector);
  GroupMetrics groups;  // A broker's own exporter knows of no lag.
  if (path.starts_with(kOneBroker)) {
    const auto id = parse_integer(path.substr(kOneBroker.size()));
    std::erase_if(brokers, [&](BrokerId each) { return raw(each) != id; });
    if (brokers.empty()) return {404, "There is no such broker.\n"};
    const BrokerStatus& node = cluster.broker(brokers.front());
    if (node.state != ProcessState::kRunning || !node.view) {
      return {503, "The broker is stopped or paused.\n"};
    }
  } else if (path == "/metrics") {
    groups = take_group_metrics(context, cluster, brokers);
  } else {
    return {404, "There is /metrics, and /metrics/ID for one broker.\n"};
  }
  return {200, format_for_prometheus(cluster, brokers, groups) + "\n", kPrometheusContentType};
}

}  // namespace

Output serve_metrics(Context& context, const std::string& selector, int port) {
  if (context.in_script) throw BadUsage("--serve never ends. Run it in a terminal of its own.");
  const HttpServer server({.port = port, .lab_folder = context.folder},
                          std::bind_front(answer_scrape, std::ref(*context.backend()), selector));
  const std::string url = server.url() + "/metrics";
  context.console.emit({url, Json::object({{"url", url}})});
  context.console.note("Prometheus can scrape that address. Ctrl-C ends it.");
  while (!context.console.interrupted() && context.has_lab()) {
    std::this_thread::sleep_for(kServePoll);
  }
  return {.streamed = true};
}

}  // namespace brokerlab::lab
