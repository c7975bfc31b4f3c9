// The layout of a presentation: a bar, the story next to or below the cluster's state, and a bar.
#pragma once
#include <optional>

#include "lab/actions/looking/status_panel.h"
#include "lab/ui/terminal/screen.h"

namespace brokerlab::lab {

class Slide {
 public:
  // `state` is asked for with the width of its remarks and the room for partitions.
  Slide(ScreenSize size,
        const std::function<std::optional<StatusPanel>(std::size_t, std::size_t)>& state);

  [[nodiscard]] std::size_t story_width() const;
  [[nodiscard]] std::size_t story_rows() const;

  // `story` has at most story_rows lines.
  [[nodiscard]] Lines lines(std::string_view title, std::string_view clock, Lines story,
                            std::string_view footer) const;

 private:
  [[nodiscard]] bool is_wide() const;
  [[nodiscard]] std::string bar(std::string_view left, std::string_view right) const;

  ScreenSize size_;
  Lines state_;
};

}  // namespace brokerlab::lab
