"""The lessons of the course, as plays for both systems."""

import re

from plays import Play  # isort: skip
from harness import course
from systems import KRAFT, PREFIXES
from test_lessons import offered_variants, source

REPLAYS_MAX = 24
# Elections of the quorum take long on processes, so the simulator takes over sooner.
KRAFT_REPLAYS_MAX, KRAFT_WORLDS_MAX = 4, 200
PROSE = re.compile(r"^(when \S+ )?(say|production|kraft|next|kafka|#).*", re.MULTILINE)


def plays(mode):
    """Each lesson of that mode as it is, and with each other value that it offers."""
    variants = list(offered_variants())
    tries = (KRAFT_REPLAYS_MAX, KRAFT_WORLDS_MAX) if mode == KRAFT else (REPLAYS_MAX, 0)
    for lesson in course("lesson", mode):
        recipe = PROSE.sub("", source(lesson))
        name = PREFIXES[mode] + lesson
        for words in [[], *(["--with", variant] for of, variant in variants if of == lesson)]:
            yield Play(
                " ".join([name, *words]), [lesson, "--mode", mode, *words], recipe, *tries, mode
            )
