"""The `fsaes` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

SHARED = [
    ("--text", "COL", "the column of answers: its name, the start of its name, or its number"),
    ("--score", "COL", "the column of your marks"),
    ("--id", "COL", "the column that names each pupil"),
    ("--sheet", "NAME", "the sheet of a workbook"),
    ("--scale", "SCORES", "every score, lowest first: 0,1,2,3 or 0:100 or 1:5:0.5 or D,C,B,A"),
    ("--language", "CODE", "the answers' language, such as de (default: en)"),
    ("--encoder", "MODEL", "another model's name or folder. For other languages than English: "
     "paraphrase-multilingual-MiniLM-L12-v2"),
]  # fmt: skip


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fsaes", description="Mark a few answers, and score the rest by the same standard."
    )
    parser.add_argument("--version", action="version", version=f"fsaes {version('fsaes')}")
    commands = parser.add_subparsers(dest="command", required=True)

    # An option that is not given is left out, so that each default stands in one place.
    quiet: dict[str, Any] = {"argument_default": argparse.SUPPRESS}
    table = argparse.ArgumentParser(add_help=False, **quiet)
    table.add_argument(
        "file", metavar="FILE", help="a CSV, TSV or xlsx file, or a folder or zip of documents"
    )
    for flag, metavar, said in SHARED:
        table.add_argument(flag, metavar=metavar, help=said)
    table.add_argument(
        "--zeros", choices=["marks", "unmarked"], help="what a 0 means, where most marks are 0"
    )
    table.add_argument("--overwrite", action="store_true", help="replace output files that exist")

    pick = commands.add_parser("pick", parents=[table], help="choose the answers to mark", **quiet)
    pick.add_argument("-n", type=int, help="how many (default: 20)")
    pick.add_argument("--out", help="also write the table here, with the picks numbered")

    score = commands.add_parser(
        "score", parents=[table], help="score the unmarked answers", **quiet
    )
    score.add_argument("--out", required=True, help="the .csv, .tsv or .xlsx file to write")
    score.add_argument(
        "--fill", action="store_true", help="put the scores in your blank marks, and add no column"
    )
    score.add_argument("--report", metavar="FILE.html", help="also write a page about the class")
    score.add_argument("--save", metavar="FILE", help="save the scorer; it holds the pupils' text")
    score.add_argument("--model", metavar="FILE", help="use a saved scorer instead of learning")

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
