"""`typing.NamedTuple` for type checkers, and the same without its cost at run time.

The real one compiles every annotation, and even `collections.namedtuple` compiles a constructor.
Every process that imports Numba's GPU target would pay that for twenty classes.
"""

from operator import itemgetter
from typing import TYPE_CHECKING

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:

    class _Builder(type):
        def __new__(cls, name: str, bases: tuple, body: dict) -> type:
            fields = tuple(body.get("__annotations__", ()))
            body["_field_defaults"] = {field: body[field] for field in fields if field in body}
            body.update({field: property(itemgetter(i)) for i, field in enumerate(fields)})
            body.update(_fields=fields, __match_args__=fields, __slots__=())
            return super().__new__(cls, name, bases, body)

    class NamedTuple(tuple, metaclass=_Builder):
        """The base of our immutable values."""

        def __new__(cls, *values: object, **named: object) -> tuple:
            for field in cls._fields[len(values) :]:
                if field in named or field in cls._field_defaults:
                    values += (named.pop(field, cls._field_defaults.get(field)),)
            if named or len(values) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        def __getnewargs__(self) -> tuple:
            return tuple(self)

        def __repr__(self) -> str:
            fields = (f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({', '.join(fields)})"

        def _asdict(self) -> dict:
            return dict(zip(self._fields, self))

        def _replace(self, **changes: object) -> tuple:
            values = tuple(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no {', '.join(changes)}")
            return tuple.__new__(type(self), values)
