"""Make untrusted text safe to show."""

import re

# Controls, bidirectional overrides, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str, limit: int) -> str:
    """At most about `limit` characters, with control characters spelled out."""
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text[:limit])
    shown = shown.replace("##[", "## [")  # CI runners take this for a command anywhere in a line
    return shown + "…" if len(text) > limit else shown


def one_line(text: str, limit: int = 600) -> str:
    return printable(" ".join(text.split()), limit)
