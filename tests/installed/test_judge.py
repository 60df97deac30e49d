"""Upstream's own tests, in one drawn set-up. A stand-in computes nothing, so they only compile."""

import os

from ..census import survey
from ..judge import draw, hearing, ruling

SEED = os.environ.get("BOOTSTRAP_TEST_SEED", "0")


def test_no_test_of_a_drawn_set_up_counts_against_us():
    setup = next(s for s in draw.drawn(SEED) if survey.suits_a_stand_in(s))
    result = hearing.hear(setup, survey.Machine(real=False), SEED, count=25)
    assert ruling.problems(result) == [], str(setup)
    assert result["passed"] or result["fixes"], result
