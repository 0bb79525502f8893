"""Length-prefixed MessagePack with float64 arrays. Reading never runs code or trusts a size."""

import struct
from typing import IO, Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")
_LENGTH = struct.Struct("<I")
_ARRAY = 1
_MAX_RANK = 16


class Malformed(Exception):
    """The bytes are not the message that was expected."""


class TooLarge(Malformed):
    """The message is longer than the limit."""


def _pack_array(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    header = struct.pack(f"<B{array.ndim}I", array.ndim, *array.shape)
    return msgspec.msgpack.Ext(_ARRAY, header + np.asarray(array, "<f8").tobytes())


def _unpack_array(code: int, data: memoryview) -> Any:
    rank = data[0]
    if code != _ARRAY or rank > _MAX_RANK:
        raise ValueError("not an array")
    shape = struct.unpack_from(f"<{rank}I", data, 1)
    if 0 in shape:  # would let a few bytes claim billions of rows
        raise ValueError("empty array")
    return np.frombuffer(bytearray(data[1 + 4 * rank :]), "<f8").reshape(shape)


_encoder = msgspec.msgpack.Encoder(enc_hook=_pack_array)


def send(stream: IO[bytes], message: object) -> None:
    body = _encoder.encode(message)
    stream.write(_LENGTH.pack(len(body)) + body)
    stream.flush()


def receive(stream: IO[bytes], kind: type[T], limit: int = 2**32) -> T:
    (length,) = _LENGTH.unpack(_exactly(stream, _LENGTH.size))
    if length > limit:
        raise TooLarge
    body = _exactly(stream, length)
    try:
        return msgspec.msgpack.decode(body, type=kind, ext_hook=_unpack_array)
    except (ValueError, TypeError, IndexError, OverflowError, RecursionError, struct.error) as error:
        raise Malformed from error


def validated(value: object, kind: type[T]) -> T:
    """`value` as a `kind`, which may hold arrays."""
    try:
        return msgspec.convert(value, kind, dec_hook=lambda _, array: array)
    except Exception as error:  # an array in a record's place raises whatever NumPy does
        raise Malformed from error


def _exactly(stream: IO[bytes], count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
