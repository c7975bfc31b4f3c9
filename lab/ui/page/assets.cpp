#include "lab/ui/page/assets.h"

#include <fmt/core.h>

#include <random>

#include "lab/ui/page/event_styles.h"

namespace brokerlab::lab {

std::string unguessable_text() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string page_document(const Json& replay, const Json& story) {
  const auto in_element = [](const Json& json) {
    std::string data;  // In JSON a < can only be in a string, where it might end the element.
    for (const char letter : json.text())
      data.append(letter == '<' ? "\\u003c" : std::string(1, letter));
    return data;
  };
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{0}'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:">
<title>Brokerlab</title>
<link rel="icon" href="data:,">
<style>{1}</style>
</head>
<body>
<div id="page"><noscript>This page needs JavaScript.</noscript></div>
<script id="replay" type="application/json">{2}</script>
<script id="story" type="application/json">{5}</script>
<script id="event-styles" type="application/json">{4}</script>
<script type="module" nonce="{0}">{3}</script>
</body>
</html>
)",
                     unguessable_text(), page_style(), in_element(replay), page_script(),
                     event_styles().text(), in_element(story));
}

}  // namespace brokerlab::lab
