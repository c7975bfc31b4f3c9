// Ages that leave out the time in which the lab did not run.
#include "brokerd/base/time_off.h"

#include "tests/unit/property.h"

namespace brokerlab::test {
namespace {

TEST_CASE("Time off does not count towards an age", "[brokerd][time-off]") {
  TimeOff off;
  off.add({100, 900});
  const Ages ages{1000, &off};
  CHECK(ages.timestamp_at_age(0) == 1000);
  CHECK(ages.timestamp_at_age(100) == 900);
  CHECK(ages.timestamp_at_age(101) == 99);
  CHECK(ages.timestamp_at_age(INT64_MAX) < 0);
  off.forget_after(500);
  CHECK(ages.timestamp_at_age(501) == 99);
}

TEST_CASE("An age is the count of milliseconds in which the lab ran", "[brokerd][time-off]") {
  require_property(300, [] {
    TimeOff off;
    std::vector<bool> is_off(100);
    for (int left = *rc::gen::inRange(0, 6); left > 0; --left) {
      const int from = *rc::gen::inRange(0, 100);
      const int to = *rc::gen::inRange(from, 101);
      off.add({from, to});
      std::fill(is_off.begin() + from, is_off.begin() + to, true);
    }
    const int now = *rc::gen::inRange(0, 101);
    const int age = *rc::gen::inRange(0, 100);
    std::int64_t expected = now;
    for (int left = age; left > 0;) {
      --expected;
      if (expected < 0 || !is_off[expected]) --left;
    }
    RC_ASSERT((Ages{now, &off}.timestamp_at_age(age)) == expected);
  });
}

}  // namespace
}  // namespace brokerlab::test
