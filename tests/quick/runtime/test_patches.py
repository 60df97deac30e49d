import functools
import importlib
import inspect
import pickle
import types

from numba_bootstrap._runtime.patches import Patches


class Shapes:
    def __init__(self):
        super().__init__()  # which takes a closure cell

    def method(self, x=1, *, y=2):
        return x + y

    @classmethod
    def of_class(cls):
        return 3

    @staticmethod
    @functools.lru_cache(maxsize=None)
    def cached():
        return 3

    @property
    def value(self):
        return 3


def test_every_shape_of_function_keeps_its_identity_and_attributes():
    before, patches = dict(vars(Shapes)), Patches()
    for name in ("method", "of_class", "cached", "value"):
        patches.wrap(Shapes, name, lambda original, args, kwargs: original(*args, **kwargs) + 1)
    patches.wrap(Shapes, "__init__", lambda original, args, kwargs: original(*args, **kwargs))

    def results():
        Shapes.cached.cache_clear()
        return [Shapes().method(), Shapes.of_class(), Shapes.cached(), Shapes().value]

    assert results() == [4] * 4 and dict(vars(Shapes)) == before
    assert pickle.loads(pickle.dumps(Shapes.method)) is Shapes.method
    assert "x + y" in inspect.getsource(Shapes.method)
    patches.undo()
    assert results() == [3] * 4


def test_a_wrapped_function_is_followed_to_its_copies_and_back(hook):
    good, copy = map(importlib.import_module, ("sample.good", "sample.copy"))
    original, patches = good.value, Patches()
    patches.wrap(good, "value", lambda original, args, kwargs: original() + 1)
    assert (good.value(), copy.value(), good.value.__name__) == (2, 2, "value")
    patches.undo()
    assert good.value is copy.value is original and (good.value(), vars(original)) == (1, {})


def test_an_undo_leaves_what_another_has_changed_since():
    owner, patches = types.SimpleNamespace(kept=1, changed=1), Patches()
    for name in ("kept", "changed", "added"):
        patches.set(owner, name, "ours")
    owner.changed = "theirs"
    patches.undo()
    assert vars(owner) == {"kept": 1, "changed": "theirs"}
