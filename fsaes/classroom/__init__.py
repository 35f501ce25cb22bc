"""A teacher's file in, and the same file out with picks or scores."""

from fsaes.classroom.answers import read_class
from fsaes.classroom.app import MarkingApp
from fsaes.classroom.jobs import pick_file, score_file
from fsaes.classroom.storage import load_scorer, save_scorer

__all__ = ["MarkingApp", "load_scorer", "pick_file", "read_class", "save_scorer", "score_file"]
