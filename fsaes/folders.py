"""Find the repository's folders, in a checkout or in an installed wheel."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """Return a folder of the repository that a wheel carries inside the package."""
    package = Path(__file__).parent
    in_wheel = package / "shipped"
    return (in_wheel if in_wheel.is_dir() else package.parent) / folder
