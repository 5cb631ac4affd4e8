"""Percent escapes, for the characters that a format's own program cannot read within a name."""

import re

_CODES = "0A|0D|20|25|2C|2F"


def escaped(name: str, characters: str) -> str:
    """`characters` is a regular expression. Any other percent sign stays as it is."""
    return re.sub(f"{characters}|%(?={_CODES})", lambda found: f"%{ord(found[0]):02X}", name)


def unescaped(name: str) -> str:
    return re.sub(f"%({_CODES})", lambda found: chr(int(found[1], 16)), name)
