"""The `fsaes` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fsaes", description="Mark a few answers, and score the rest by the same standard."
    )
    parser.add_argument("--version", action="version", version=f"fsaes {version('fsaes')}")
    commands = parser.add_subparsers(dest="command", required=True)

    table = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    table.add_argument("file", metavar="FILE", help="a CSV file with one answer in each row")
    table.add_argument("--text", metavar="COL", help="the column of answers (default: text)")
    table.add_argument("--score", metavar="COL", help="the column of your marks (default: score)")
    table.add_argument("--id", metavar="COL", help="the column that names each row (default: id)")
    table.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")

    pick = commands.add_parser("pick", parents=[table], help="choose the answers to mark")
    pick.add_argument("-n", type=int, default=20, help="how many (default: 20)")
    pick.add_argument("--out", help="also write the table here, with the picks numbered")

    score = commands.add_parser("score", parents=[table], help="score the unmarked answers")
    score.add_argument("--out", required=True, help="where to write the table with its scores")
    score.add_argument(
        "--scale",
        type=numbers,
        metavar="1,2,3",
        help="every possible score (default: from your lowest mark to your highest)",
    )

    lessons = commands.add_parser("lessons", help="copy the course's notebooks to a folder")
    lessons.add_argument("folder", metavar="DIR", type=Path)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    options = vars(make_parser().parse_args(argv))
    command = options.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pupil's emoji, on a console without it
    try:
        # Imported late, so that --help answers at once.
        if command == "lessons":
            from fsaes.course.catalogue import copy_lessons

            print(copy_lessons(**options))
        else:
            from fsaes.classroom import pick_file, score_file

            print((pick_file if command == "pick" else score_file)(**options, progress=True))
    except (ValueError, OSError) as error:
        print(f"fsaes: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
