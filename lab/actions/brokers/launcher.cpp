#include "lab/actions/brokers/launcher.h"

#include <fmt/core.h>
#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/config/config_keys.h"
#include "brokerd/config/settings.h"
#include "brokerd/config/value_check.h"
#include "brokerd/events/ctl.h"
#include "lab/cluster/quorum.h"

namespace brokerlab::lab {
namespace {

constexpr std::chrono::seconds kRecoveryWaitMax{30};  // This is added to two session timeouts.

void check_setting_for_broker(const std::string& text) {
  static const Properties reserved = {
      {"broker.id", "give the id to `ctl start`"},
      {"node.id", "give the id to `ctl start`"},
      {"listeners", "use `ctl start --port`"},
      {"log.dirs", "a broker's data is in the lab's folder"},
      {"log.dir", "a broker's data is in the lab's folder"},
      {"zookeeper.connect", "the registry is in the lab's folder"},
      {"process.roles", "for KRaft mode, use `ctl up --mode kraft`"},
      {"lab.quorum.first.leader", "use `ctl up --controller`"},
      {"lab.folder", "use --lab"},
  };
  for (const auto& [key, value] : parse_settings({text})) {
    if (reserved.contains(key)) {
      throw BadUsage(fmt::format("The lab sets {} itself: {}.", key, reserved.at(key)));
    }
    // The lab's mode is not known yet, so a setting passes if either mode accepts it.
    const auto problem = check_broker_setting(key, value);
    const auto kraft_problem = check_broker_setting(key, value, ClusterMode::kKraft);
    if (!problem || !kraft_problem) continue;
    const bool is_only_for_kraft = find_any_broker_key(key) == nullptr &&
                                   find_any_broker_key(key, ClusterMode::kKraft) != nullptr;
    throw BadUsage(printable(is_only_for_kraft ? *kraft_problem : *problem));
  }
}

// The words of the message that look like error names, such as NodeExists or KAFKA_STORAGE_ERROR.
std::vector<std::string> error_names_in(std::string message) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::ranges::replace_if(
      message,
      [](char mark) { return std::string_view("().,:").find(mark) != std::string_view::npos; },
      ' ');
  std::vector<std::string> names;
  for (const std::string_view word : split(message, ' ')) {
    if (std::ranges::count_if(word, is_capital) > 1 && is_capital(word[0])) {
      names.emplace_back(word);
    }
  }
  return names;
}

}  // namespace

Parameter set_parameter(std::string help) {
  return {"--set", {"KEY=VALUE", check_setting_for_broker}, std::move(help), Count::kAny};
}

Type rack_type() {
  return {"RACK", [](const std::string& rack) {
            const bool plain = printable(rack) == rack && rack.find(',') == std::string::npos;
            if (rack.empty() || !plain || trim(rack) != rack) {
              throw BadUsage(in_quotes(rack) + " is not a rack's name, such as a or eu-west-1b.");
            }
          }};
}

void check_node_settings(Context& context, const Properties& settings, ClusterMode mode) {
  for (const auto& [key, value] : settings) {
    const bool is_address_of_quorum =
        key == "controller.quorum.voters" || key == "controller.quorum.bootstrap.servers" ||
        key == "controller.listener.names" || key == "metadata.log.dir";
    if (mode == ClusterMode::kKraft && is_address_of_quorum)
      throw BadUsage(fmt::format("The lab sets {} itself: use `ctl up --controllers`.", key));
    if (const auto problem = check_broker_setting(key, value, mode))
      throw BadUsage(printable(*problem));
    if (!is_inert_broker_key(key, mode)) continue;
    context.console.note(fmt::format("Kafka knows {}, but it changes nothing here.", key));
  }
}

void Launcher::launch(const BrokerPlan& plan, EventId cause) {
  starter_->start(plan, {.what = event::Start{},
                         .cause = cause,
                         .broker = plan.id,
                         .text = capitalized(context_.settings().name(plan.id)) + " was started."});
  launched_.push_back(plan.id);
}

void Launcher::refuse_dead(BrokerId id) {
  const auto fatal = context_.nodes().fatal_message(id);
  if (!fatal)
    throw Refused(fmt::format("{} died while starting. See: ctl logs {}",
                              capitalized(context_.settings().name(id)), id));
  throw Refused(*fatal, error_names_in(*fatal));
}

void Launcher::wait_until(const std::string& what, const Ready& ready) {
  using Progress = BrokerStarter::Progress;
  std::string news;
  const Wait wait{what, 2 * context_.units().session + kRecoveryWaitMax, false, Milliseconds(1),
                  [&] { return news; }};
  BrokerList late;
  const bool in_time = context_.wait_until(wait, [&] {
    const Snapshot cluster = context_.snapshot();
    late.clear();
    news.clear();
    for (const BrokerId id : launched_) {
      const BrokerStatus& broker = cluster.broker(id);
      const Progress progress = starter_->progress(broker);
      if (progress == Progress::kExited) refuse_dead(id);
      if (progress != Progress::kStarted || !ready(cluster, broker)) late.push_back(id);
      if (cluster.is_kraft() && !cluster.frozen && waits_for_old_session(broker)) {
        news = fmt::format("Broker {} can register when its old session ends, in {:.1f} s", id,
                           in_seconds(broker.session->left));
      }
    }
    return late.empty();
  });
  if (in_time) return;
  throw Refused(fmt::format("Gave up waiting for {} after {}. See: ctl logs {}", what,
                            format_duration(wait.timeout), late.front()));
}

}  // namespace brokerlab::lab
