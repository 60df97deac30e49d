import pickle

import pytest

from numba_bootstrap._core.errors import reworded


class SupportError(ImportError):
    pass


class ApiError(Exception):
    def __init__(self, code, msg):
        self.code, self.msg = code, msg

    def __str__(self):
        return f"[{self.code}] {self.msg}"


@pytest.mark.parametrize(
    "error, joins",
    [
        (RuntimeError("x"), True),
        (SupportError("x"), True),
        (ModuleNotFoundError("x", name="gone"), True),
        (KeyError("x"), True),
        (ApiError(222, "x"), True),
        (FileNotFoundError(2, "x", "file"), False),
    ],
    ids=repr,
)
def test_an_explained_error_is_caught_by_the_handlers_of_the_original(error, joins):
    explained = reworded(error, "the cause", SupportError)
    assert explained.__cause__ is error
    pickled = pickle.dumps(explained)
    assert b"numba_bootstrap" not in pickled
    for new in (explained, pickle.loads(pickled)):
        assert isinstance(new, type(error)) and isinstance(new, SupportError) == joins
        assert str(new) == "the cause"
        for name in ("code", "errno", "filename", "name"):
            assert getattr(new, name, None) == getattr(error, name, None)
