// What `web` and `replay` share as servers.
#pragma once
#include <thread>

#include "lab/cluster/context.h"
#include "lab/command/command.h"
#include "lab/ui/http/server.h"

namespace brokerlab::lab {

[[nodiscard]] inline Parameter port_parameter() {
  return {"--port", integer_type(1, UINT16_MAX), "Listen here (default: any free port)"};
}

[[nodiscard]] inline int chosen_port(const Arguments& arguments) {
  return arguments.has("--port") ? static_cast<int>(arguments.integer("--port")) : 0;
}

[[nodiscard]] inline HttpResponse html_response(std::string document) {
  return {200, std::move(document), "text/html; charset=utf-8"};
}

[[nodiscard]] inline HttpResponse json_response(const Json& json) {
  return {200, json.text(), "application/json"};
}

inline void serve_until_interrupted(Context& context, const std::string& url,
                                    const std::string& advice, Json::Fields more = {}) {
  more.insert(more.begin(), {"url", url});
  context.console.emit({url, Json::object(more)});
  context.console.note(advice + "\nCtrl-C ends it.");
  while (!context.console.interrupted()) std::this_thread::sleep_for(Milliseconds(50));
}

}  // namespace brokerlab::lab
