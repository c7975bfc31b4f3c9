#include "lab/ui/http/live_site.h"

#include "brokerd/base/text.h"
#include "lab/ui/http/serving.h"
#include "lab/ui/page/assets.h"

namespace brokerlab::lab {
namespace {

constexpr Milliseconds kTickInterval{15};

}  // namespace

LiveSite::LiveSite(PageOptions options, bool shared, const std::optional<std::string>& script)
    : document_(page_document({})) {
  if (shared) room_.emplace(updates_);
  const std::scoped_lock lock(mutex_);
  session_.emplace(static_cast<PageHost&>(*this), std::move(options));
  if (script) session_->start_file(*script);
  ticker_ = std::jthread(std::bind_front(&LiveSite::keep_ticking, this));
}

void LiveSite::update_room(const std::function<void(Room&)>& change) {
  if (room_) room_->update(change);
}

void LiveSite::keep_ticking(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    session_->tick();
    acted_.wait_for(lock, kTickInterval);
  }
}

HttpResponse LiveSite::answer(const HttpRequest& request) {
  if (auto response = room_ ? room_->answer(request) : std::nullopt) return std::move(*response);
  if (request.kind == HttpRequest::Kind::kAct) return act(request);
  if (request.path == "/" || (room_ && request.path == kVotePath)) return html_response(document_);
  if (request.path == "/state") {
    return json_response(
        updates_.await(request.value("run"), parse_integer(request.value("after")).value_or(0)));
  }
  // The session's lock is not needed for this, so no crowd of viewers can hold it.
  const std::optional<Json> told = session_->tell(request.path);
  return told ? json_response(*told) : HttpResponse{404, "There is no such page.\n"};
}

HttpResponse LiveSite::act(const HttpRequest& request) {
  PageRequest action{request.path, request.query};
  if (!request.body.empty()) action.values["text"] = request.body;
  const std::scoped_lock lock(mutex_);
  const std::optional<Json> answer = session_->act(action);
  acted_.notify_one();
  return answer ? json_response(*answer)
                : HttpResponse{404, "There is no such action or lesson.\n"};
}

void LiveSite::close() {
  const std::scoped_lock lock(mutex_);
  session_->close();
  updates_.close();
}

}  // namespace brokerlab::lab
