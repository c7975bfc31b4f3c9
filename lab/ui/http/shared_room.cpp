#include "lab/ui/http/shared_room.h"

#include <qrencode.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <vector>

#include "lab/ui/http/serving.h"

namespace brokerlab::lab {
namespace {

// A text for each row of the code, with '1' for a dark square and '0' for a light one.
std::vector<std::string> qr_code_rows(const std::string& text) {
  const std::unique_ptr<QRcode, decltype(&QRcode_free)> code(
      QRcode_encodeString8bit(text.c_str(), 0, QR_ECLEVEL_M), QRcode_free);
  if (!code) throw std::runtime_error("Cannot make a QR code of " + text);
  std::vector<std::string> rows(code->width);
  for (int i = 0; i < code->width * code->width; ++i) {
    rows[i / code->width] += (code->data[i] & 1) != 0 ? '1' : '0';
  }
  return rows;
}

}  // namespace

void SharedRoom::invite_to(const std::string& url) {
  const std::scoped_lock lock(mutex_);
  url_ = url;
  invitation_ = Json::object({{"url", url}, {"qr", qr_code_rows(url)}});
  post();
}

void SharedRoom::update(const std::function<void(Room&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(room_);
  post();
}

std::optional<HttpResponse> SharedRoom::answer(const HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  if (request.kind == HttpRequest::Kind::kVote) return take_vote(request);
  if (request.kind == HttpRequest::Kind::kLook) {
    if (request.path == "/room") return json_response(invitation_);
    if (request.path == "/vote/state")
      return json_response(room_.for_voter(request.value("voter")));
    return std::nullopt;
  }
  if (request.path == "/room/csv") return HttpResponse{200, room_.csv(), "text/csv; charset=utf-8"};
  if (request.path != "/room/tally") return std::nullopt;
  // The page names the poll, so that a late click does not close the next one.
  if (room_.is_open(request.value("poll"))) room_.close_poll();
  post();
  return json_response(Json::object({{"done", true}, {"text", ""}}));
}

HttpResponse SharedRoom::take_vote(const HttpRequest& request) {
  const Vote vote{request.address, request.value("voter"), request.value("poll"),
                  request.value("answer")};
  const Instant now{std::chrono::steady_clock::now().time_since_epoch()};
  if (const auto refusal = room_.take(vote, now)) return {refusal->status, refusal->reason + "\n"};
  post();
  return json_response(room_.for_voter(vote.voter));
}

void SharedRoom::post() {
  const Json room = Json::object({{"url", url_}, {"polls", room_.polls_for_projector()}});
  updates_.publish([&](PageFeed& feed) { feed.set("room", room); });
}

}  // namespace brokerlab::lab
