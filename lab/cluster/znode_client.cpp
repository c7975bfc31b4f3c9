#include "lab/cluster/znode_client.h"

#include <fmt/core.h>

#include <algorithm>

#include "brokerd/base/text.h"
#include "brokerd/events/registry.h"

namespace brokerlab::lab {
namespace {

// The digits that end the name of a sequential znode. It is empty for any other name.
std::string_view number_of(std::string_view name) {
  constexpr std::size_t kDigits = 10;
  if (name.size() < kDigits) return {};
  name.remove_prefix(name.size() - kDigits);
  return name.find_first_not_of("0123456789") == std::string_view::npos ? name : "";
}

}  // namespace

void ZnodeClient::start(EventId cause) {
  registry_.connect(plan_.session, {std::bind_front(&ZnodeClient::on_expired, this),
                                    std::bind_front(&ZnodeClient::on_watch, this)});
  begin(cause);
}

void ZnodeClient::stop(EventId cause) {
  view_.token.reset();
  view_.watched.clear();
  view_.is_busy = false;
  registry_.close(
      report(event::ClientSession{plan_.owner().name, "closed"}, cause, "closes its session."));
  hooks_.exit();
}

void ZnodeClient::begin(EventId cause) { plan_.follows() ? follow(true, cause) : create(cause); }

void ZnodeClient::create(EventId cause) {
  shm::Op op = create_ephemeral(plan_.path, plan_.data);
  op.sequential = plan_.sequential;
  const bool waits = plan_.job == ZnodeClientPlan::Job::kWaitToHold;
  registry_.write({op}, cause, session_.guard([this, waits, cause](const shm::Outcome& outcome) {
    // The news of the expiry comes next.
    if (outcome.code == shm::Code::kSessionExpired) return;
    if (outcome.code == shm::Code::kNodeExists && waits) return await_deletion(plan_.path, cause);
    if (outcome.code != shm::Code::kOk) {
      view_.error = outcome.code;
      return stop(cause);
    }
    view_.node = outcome.results[0].path;
    czxid_ = outcome.results[0].stat.czxid;
    waits&& plan_.sequential ? find_place_in_queue(cause) : hold(cause);
  }));
}

// Each client watches only the node before its own. So a deletion wakes one client, and not all.
void ZnodeClient::find_place_in_queue(EventId cause) {
  const std::string folder = plan_.path.substr(0, plan_.path.rfind('/') + 1);
  read({std::string(shm::parent_of(plan_.path)), Read::What::kChildren},
       [this, folder, cause](const Reading& parent) {
         // The parent numbers all its children with one counter, whatever their names begin with.
         std::vector<std::string> queue;
         for (const std::string& name : parent.children) {
           if (!number_of(name).empty()) queue.push_back(folder + name);
         }
         std::ranges::stable_sort(queue, {}, number_of);
         const auto own = std::ranges::find(queue, view_.node);
         if (own == queue.end()) return create(cause);  // Somebody has deleted it.
         own == queue.begin() ? hold(cause) : await_deletion(*std::prev(own), cause);
       });
}

// The node may have gone since the last answer. One call both looks and sets the watch, so no
// deletion can fall between the two.
void ZnodeClient::await_deletion(const std::string& path, EventId cause) {
  read({path, Read::What::kData, true}, [this, path, cause](const Reading& node) {
    if (!node.exists) return try_again(cause);
    view_.watched = path;
    view_.watched_mzxid = node.stat.mzxid;
    view_.is_busy = false;
    report(event::ClientWatches{path}, cause,
           fmt::format("waits, and watches {}.", printable(path)));
  });
}

void ZnodeClient::try_again(EventId cause) {
  plan_.sequential ? find_place_in_queue(cause) : create(cause);
}

void ZnodeClient::hold(EventId cause) {
  view_.token = czxid_;
  view_.is_busy = false;
  report(event::ClientHolds{view_.node, czxid_}, cause,
         fmt::format("holds {}, which has the czxid {}.", printable(view_.node), czxid_));
}

void ZnodeClient::follow(bool sets_watch, EventId cause) {
  read({plan_.path, Read::What::kData, sets_watch}, [this, sets_watch, cause](const Reading& node) {
    view_.seen.reset();
    if (node.exists) view_.seen = node.data.substr(0, kZnodeClientDataMax);
    view_.is_busy = false;
    if (!sets_watch) return hooks_.show(view_);
    view_.watched = plan_.path;
    view_.watched_mzxid = node.stat.mzxid;
    report(event::ClientWatches{plan_.path}, cause,
           fmt::format("reads {}, and sets a watch on it.", printable(plan_.path)));
  });
}

// A notification does not carry the data, and it uses up the watch.
void ZnodeClient::on_watch(const shm::Notification& notification) {
  if (notification.path != view_.watched) return;
  view_.watched.clear();
  view_.is_busy = true;
  ++view_.notifications;
  const EventId cause = report(event::ClientNotified{notification.path}, notification.cause,
                               fmt::format("is notified: {} for {}.", name_of(notification.kind),
                                           printable(notification.path)));
  plan_.follows() ? follow(plan_.job == ZnodeClientPlan::Job::kFollow, cause) : try_again(cause);
}

void ZnodeClient::on_expired(EventId cause) {
  session_.renew();
  view_ = {.notifications = view_.notifications, .seen = view_.seen};
  cause = report(event::ClientSession{plan_.owner().name, "lost"}, cause,
                 "learns that its session has expired.");
  using enum ZnodeClientPlan::Job;
  plan_.job == kWaitToHold || plan_.job == kFollow ? begin(cause) : stop(cause);
}

void ZnodeClient::read(Read what, std::function<void(const Reading&)> done) {
  registry_.read({std::move(what)}, session_.guard([done = std::move(done)](const Readings& nodes) {
    done(nodes[0]);
  }));
}

EventId ZnodeClient::report(EventDetails what, EventId cause, const std::string& predicate) {
  const EventId id = hooks_.record({.what = std::move(what),
                                    .cause = cause,
                                    .text = fmt::format("Client {} {}", plan_.name, predicate)});
  hooks_.show(view_);
  return id;
}

}  // namespace brokerlab::lab
