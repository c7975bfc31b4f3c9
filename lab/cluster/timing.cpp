#include "lab/cluster/timing.h"

#include <algorithm>
#include <array>
#include <span>

#include "brokerd/io/common/session_terms.h"

namespace brokerlab::lab {
namespace {

struct TimerRow {
  const char* key;
  std::array<int, 3> values;
};

// clang-format off
constexpr TimerRow kTimers[] = {
    //                                                  class  fast   kafka
    {kLagLimitKey,                                    { 10000, 1000,  30000}},
    {"replica.fetch.wait.max.ms",                     {   500,   50,    500}},
    {"replica.fetch.backoff.ms",                      {   500,   50,   1000}},
    {"replica.socket.timeout.ms",                     { 10000, 1000,  30000}},
    {"controller.socket.timeout.ms",                  { 10000, 1000,  30000}},
    {"request.timeout.ms",                            { 10000, 1000,  30000}},
    {"replica.high.watermark.checkpoint.interval.ms", {  5000,  500,   5000}},
    {"leader.imbalance.check.interval.seconds",       {   300,  300,    300}},
    {"group.initial.rebalance.delay.ms",              {  1000,  100,   3000}},
    {"group.min.session.timeout.ms",                  {  2000,  200,   6000}},
    {"log.retention.check.interval.ms",               {  5000,  500, 300000}},
    {"log.cleaner.backoff.ms",                        {  5000,  500,  15000}},
    {"transaction.abort.timed.out.transaction.cleanup.interval.ms",
                                                      {  1000,  100,  10000}},
};
constexpr TimerRow kZooKeeperTimers[] = {
    {kSessionTimeoutKey,                              {  6000,  600,  18000}},
    {io::kRegistryTickKey,                            {     0,    0,   3000}},
    {"controlled.shutdown.retry.backoff.ms",          {  1000,  100,   5000}},
};
constexpr TimerRow kKraftTimers[] = {
    {kKraftSessionKey,                                {  6000,  600,   9000}},
    {"broker.heartbeat.interval.ms",                  {  1000,  100,   2000}},
    {"initial.broker.registration.timeout.ms",        { 60000, 6000,  60000}},
    {kFetchTimeoutKey,                                {  2000,  200,   2000}},
    {"controller.quorum.election.timeout.ms",         {  1000,  100,   1000}},
    {"controller.quorum.request.timeout.ms",          {  2000,  200,   2000}},
    {"controller.quorum.retry.backoff.ms",            {    20,    2,     20}},
    {"metadata.max.idle.interval.ms",                 {   500,   50,    500}},
};
// clang-format on

}  // namespace

const std::vector<std::string>& timing_names() {
  static const std::vector<std::string> names = {"class", "fast", "kafka"};
  return names;
}

Properties timing_settings(const std::string& timing, ClusterMode mode) {
  const auto column = std::ranges::find(timing_names(), timing) - timing_names().begin();
  Properties settings;
  const auto add = [&](std::span<const TimerRow> rows) {
    for (const TimerRow& row : rows) settings[row.key] = std::to_string(row.values.at(column));
  };
  add(kTimers);
  if (mode == ClusterMode::kZooKeeper) add(kZooKeeperTimers);
  if (mode == ClusterMode::kKraft) add(kKraftTimers);
  return settings;
}

}  // namespace brokerlab::lab
