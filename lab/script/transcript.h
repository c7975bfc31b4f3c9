// The view that only reads: cues become lines of text, or of JSON, on a console.
#pragma once
#include <cstddef>

#include "lab/command/table.h"
#include "lab/script/view.h"

namespace brokerlab::lab {

// In the styles of `console`, with prose wrapped to `width`.
[[nodiscard]] std::string format_cue(const Cue& cue, const Console& console,
                                     std::size_t width = kLineWidth);
// Whether a blank line belongs between these two.
[[nodiscard]] bool stands_apart(const Cue& earlier, const Cue& later);

class Transcript : public SilentView {
 public:
  using SilentView::SilentView;

  void show(const Cue& cue) override;
  void note(std::string_view message) override { console_.note(message); }
  [[nodiscard]] std::string styled(Style style, std::string_view text) const override {
    return console_.styled(style, text);
  }

 private:
  std::optional<Cue> last_;
};

}  // namespace brokerlab::lab
