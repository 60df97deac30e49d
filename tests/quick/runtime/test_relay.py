import inspect
import itertools
import random
import types

import pytest

from numba_bootstrap._runtime.patches import Patches


@pytest.mark.parametrize("seed", range(50))
def test_a_wrapped_function_has_its_own_parameters_and_place(seed):
    chance = random.Random(seed)
    parts = ["a, /", "self", "b=2", chance.choice(["*rest", "*, c=3", "*rest, c=3"]), "**more"]
    parameters = ", ".join(part for part in parts if chance.random() < 0.7)
    scope = {}
    exec("\n" * seed + f"def function({parameters}):\n    return locals()", scope)
    function = scope["function"]

    def described():
        code, results = function.__code__, []
        for count, named in itertools.product(range(5), [{}, {"c": 4}, {"b": 5}, {"a": 6}]):
            try:
                results.append(function(*range(count), **named))
            except TypeError as error:
                results.append(str(error))
        return inspect.getfullargspec(function), code.co_name, code.co_firstlineno, results

    before, code = described(), function.__code__
    Patches().wrap(types.SimpleNamespace(f=function), "f", lambda f, args, named: f(*args, **named))
    assert function.__code__ is not code and described() == before
