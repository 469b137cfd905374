"""The one check of what callers send: a marshmallow schema that is made from a struct's types."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from numbers import Real
from typing import Any, TypeVar

from marshmallow import Schema, ValidationError, fields, post_load, pre_load, validate
from msgspec import inspect

from hedgemeter.class_names import class_name
from hedgemeter.errors import InvalidInput

MOST_FAULTS = 5

T = TypeVar("T")


def checked(kind: type[T], document: object, name: str = "") -> T:
    """The document as a struct, or as any other type that a struct's field may have.

    Raises `InvalidInput`, which names the field at fault. `name` is what the caller calls the whole
    document: with "costs", a fault might be in `costs.miss.saab`.
    """
    try:
        value: T = _reader(kind).deserialize(document)  # type: ignore[arg-type]
    except ValidationError as error:
        raise refusal(error.messages, name) from None
    return value


def refusal(messages: object, name: str = "") -> InvalidInput:
    """The first few of marshmallow's messages, each after the path of its field."""
    faults = list(islice(_faults(messages, name), MOST_FAULTS))
    sentences = [f"{path}: {text}" if path else text for path, text in faults]
    return InvalidInput(" ".join(sentences), faults[0][0] or None)


def _faults(messages: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, Mapping):
        for key, inner in messages.items():
            # marshmallow's own keys: the whole object, and the two halves of a dictionary's item.
            is_own = key in ("_schema", "key", "value")
            yield from _faults(inner, path if is_own else f"{path}.{key}")
    else:
        yield path.lstrip("."), " ".join(messages)


class Number(fields.Float):
    """A number. A numeral in quotes is refused."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if not isinstance(value, float | int | Real):
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


class _Whole(fields.Integer):
    """An integer. 74.0 is accepted, and 74.5 is refused."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> int:
        if not isinstance(value, Real) or value % 1 != 0:
            raise self.make_error("invalid")
        return super()._deserialize(value, *args, **kwargs)


class _Flag(fields.Boolean):
    """A boolean. "yes" and 1 are refused."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise self.make_error("invalid")
        return value


class _ClassName(fields.Field[str]):
    """A class as text, a number or a boolean, under the name that an upload would give it."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        try:
            return class_name(value)
        except InvalidInput as error:
            raise ValidationError(str(error)[:1].upper() + str(error)[1:]) from None


class _ByClass(fields.Dict):
    """A dictionary. In a request, its keys are always the names of classes or of their groups."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        by_class = super()._deserialize(value, *args, **kwargs)  # type: ignore[no-untyped-call]
        if len(by_class) < len(value):
            raise ValidationError("A class is listed twice, in two spellings. Keep one.")
        return by_class


class _Tuple(fields.List[Any]):
    def _deserialize(self, *args: Any, **kwargs: Any) -> Any:
        return tuple(super()._deserialize(*args, **kwargs))


class _StructSchema(Schema):
    """An object that is loaded as a struct. A positional one may be a list of its values."""

    def __init__(self, struct: type, is_positional: bool) -> None:
        super().__init__()
        self._struct, self._is_positional = struct, is_positional
        known = ", ".join(field.data_key or name for name, field in self.fields.items())
        self.error_messages["unknown"] = f"Unknown field. The fields are: {known}."
        self.error_messages["type"] = f"Not a valid object. Its fields are: {known}."

    @pre_load
    def name_values(self, data: Any, **_: Any) -> Any:
        if self._is_positional and isinstance(data, list | tuple) and len(data) == len(self.fields):
            return dict(zip(self.fields, data, strict=True))
        return data

    @post_load
    def make_struct(self, data: dict[str, Any], **_: Any) -> Any:
        return self._struct(**data)


@cache
def _reader(kind: Any) -> fields.Field[Any]:
    return _field(inspect.type_info(kind))


def _field(kind: inspect.Type, is_positional: bool = False, **options: Any) -> fields.Field[Any]:
    match kind:
        case inspect.Metadata(extra={"class_name": True}):
            return _ClassName(**options)
        case inspect.Metadata(type=inner, extra=extra):
            return _field(inner, "positional" in (extra or ()), **options)
        case inspect.UnionType(types=(inner, inspect.NoneType()) | (inspect.NoneType(), inner)):
            return _field(inner, is_positional, allow_none=True, **options)
        case inspect.StructType():
            by_name = {
                each.name: _field(each.type, required=each.required, data_key=each.encode_name)
                for each in kind.fields
            }
            schema: Any = _StructSchema.from_dict(by_name, name=kind.cls.__name__)
            return fields.Nested(schema(kind.cls, is_positional), **options)
        case inspect.ListType():
            return fields.List(_field(kind.item_type), validate=_length(kind), **options)
        case inspect.VarTupleType():
            return _Tuple(_field(kind.item_type), validate=_length(kind), **options)
        case inspect.DictType():
            values = _field(kind.value_type)
            return _ByClass(_ClassName(), values, validate=_length(kind), **options)
        case inspect.LiteralType():
            return fields.Raw(validate=validate.OneOf(kind.values), **options)
        case inspect.StrType():
            pattern = [validate.Regexp(kind.pattern)] if kind.pattern else []
            return fields.String(validate=[_length(kind), *pattern], **options)
        case inspect.IntType():
            return _Whole(validate=_range(kind), **options)
        case inspect.FloatType():
            return Number(validate=_range(kind), **options)
        case inspect.BoolType():
            return _Flag(**options)
        case inspect.AnyType():
            return fields.Raw(**options)
    raise TypeError(f"A request cannot hold {kind}.")


def _length(kind: inspect.CollectionType | inspect.DictType | inspect.StrType) -> validate.Length:
    return validate.Length(kind.min_length, kind.max_length)


def _range(kind: inspect.IntType | inspect.FloatType) -> validate.Range:
    return validate.Range(
        kind.ge if kind.gt is None else kind.gt,
        kind.le if kind.lt is None else kind.lt,
        min_inclusive=kind.gt is None,
        max_inclusive=kind.lt is None,
    )
