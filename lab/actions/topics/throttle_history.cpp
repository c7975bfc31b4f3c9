#include "lab/actions/topics/throttle_history.h"

#include "brokerd/events/ctl.h"
#include "brokerd/replication/throttle.h"
#include "lab/cluster/logs.h"

namespace brokerlab::lab {
namespace {

void borrow(BorrowedSetting& setting, const event::SettingChange& change) {
  if (!change.previous || !setting.our_values.contains(*change.previous))
    setting.users_value = change.previous;
  if (change.value) setting.our_values.insert(*change.value);
}

}  // namespace

OpenThrottles open_throttles(Context& context) {
  OpenThrottles open;
  // We do not use TimelineReader, because it would read every broker's journal and hide a mystery's
  // events.
  for (const JournalEntry& entry : context.logs().events_of_ctl(
           {event::ThrottleRequested::kName, event::ThrottleLifted::kName})) {
    const Event& event = entry.event;
    if (const auto request = event.what.as<event::ThrottleRequested>();
        request && event.partition) {
      BorrowedSettings& lists = open.lists[event.partition->topic];
      borrow(open.rates[kLeaderRateKey], request->leader_rate);
      borrow(open.rates[kFollowerRateKey], request->follower_rate);
      borrow(lists[kLeaderListKey], request->leaders);
      borrow(lists[kFollowerListKey], request->followers);
    } else if (const auto lifted = event.what.as<event::ThrottleLifted>()) {
      open.lists.erase(lifted->topic);
      if (open.lists.empty()) open.rates.clear();
    }
  }
  return open;
}

}  // namespace brokerlab::lab
