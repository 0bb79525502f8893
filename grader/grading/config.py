"""grader.toml."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from grader.errors import UsageError
from grader.grading.report import Level
from grader.isolation.messages import Limits

Weight = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    form: str | None = None
    feedback: Level = "full"
    conventions: list[str] | None = None
    require: list[str] = []
    skip: list[str] = []
    weights: dict[str, Weight] = {}
    limits: Limits = Limits()


def read_config(path: Path) -> Config:
    try:
        table = _lower_case(tomllib.loads(path.read_text("utf-8-sig")))
        _check_weights(table.get("weights"))
        return msgspec.convert(table, Config, strict=False)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: {str(error).replace('$.', '')}") from None


def _check_weights(weights: object) -> None:
    """One at a time, because msgspec does not name a dictionary's key."""
    for key, weight in weights.items() if isinstance(weights, dict) else ():
        try:
            msgspec.convert(weight, Weight, strict=False)
        except msgspec.ValidationError as error:
            raise msgspec.ValidationError(f"`{key}` under [weights] is not a weight: {error}") from None


def _lower_case(value: Any) -> Any:
    """Every key and word in the file is an identifier, so letter case carries no meaning."""
    if isinstance(value, dict):
        return {key.lower(): _lower_case(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_lower_case(item) for item in value]
    return value.lower() if isinstance(value, str) else value
