// Reads a prediction as a person types it: "Two.", "broker 2" and "2" are the same answer.
#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace brokerlab::lab {

inline constexpr std::size_t kChoicesMax = 6;

// What kind of answer a question wants.
struct AnswerForm {
  enum class Kind {
    kDiscussion,  // The question is not marked.
    kYesOrNo,
    kTrueOrFalse,
    kChoice,
    kNumber,
    kNode,      // One broker or controller, or none.
    kNodeSet,   // Several, in any order.
    kNodeList,  // Several, whose order matters.
    kText,
  };
  Kind kind = Kind::kDiscussion;
  std::string hint;                  // Such as "yes or no" or "a broker id, or none".
  std::vector<std::string> choices;  // For kChoice.
};

[[nodiscard]] std::string choice_letter(std::size_t index);  // "a" for the first choice.

// The standard spelling of the answer: "2", "1,3", "none", "yes", "true", or a choice's letter.
// Nothing if `typed` is no answer of this form, as "not 2" or "banana" is for a broker id.
[[nodiscard]] std::optional<std::string> understand(const AnswerForm& form, std::string_view typed);

}  // namespace brokerlab::lab
