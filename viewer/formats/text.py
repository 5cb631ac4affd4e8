"""Bytes into text."""

# Free detection misreads short names, so the choice is among the encodings that editors save by default.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode(data: bytes) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    if data.isascii():  # Saves the import.
        return data.decode()
    from charset_normalizer import from_bytes

    return str(from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best())
