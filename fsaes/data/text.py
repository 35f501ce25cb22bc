"""Turn a file's bytes into text."""

from pathlib import Path

from charset_normalizer import from_path


def decode(path: Path) -> tuple[str, str]:
    """Return a file's text, and an encoding in which to write it back."""
    # Left to choose from every code page, the library mistakes one accent in English for Czech.
    matches = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # Other text is almost never valid UTF-8 by accident, however odd its symbols look.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise ValueError(f"{path} is not a text file. Save it as 'CSV UTF-8'.")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding
