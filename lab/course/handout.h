// The copy of a challenge that a teacher gives to students.
//
// It has no solution and no comments. A mystery's other lines must run on the student's machine, so
// they cannot be kept secret. They are written in hexadecimal, so that nobody reads them by
// accident.
#pragma once
#include <string>

#include "lab/course/challenge.h"

namespace brokerlab::lab {

[[nodiscard]] std::string handout_of(const Challenge& challenge);

}  // namespace brokerlab::lab
