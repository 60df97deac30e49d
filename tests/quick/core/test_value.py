import collections
import copy

import pytest

from numba_bootstrap._core.value import NamedTuple


class Ours(NamedTuple):
    first: int
    second: str = "b"


@pytest.mark.parametrize(
    "make",
    [
        lambda kind: kind(1),
        lambda kind: kind(second="c", first=2).second,
        lambda kind: kind(1, "x")._replace(first=3)._asdict(),
        lambda kind: repr(kind(1)),
        lambda kind: copy.deepcopy(kind(1, "x")),
        lambda kind: kind(),
        lambda kind: kind(1, 2, 3),
        lambda kind: kind(1, first=2),
        lambda kind: kind(1, third=2),
        lambda kind: kind(second="c"),
        lambda kind: setattr(kind(1), "first", 2),
    ],
)
def test_our_values_behave_as_named_tuples_do(make):
    def outcome(kind):
        try:
            return make(kind)
        except (TypeError, AttributeError) as error:
            return type(error)

    assert outcome(Ours) == outcome(collections.namedtuple("Ours", "first second", defaults="b"))
