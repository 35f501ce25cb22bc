"""A teacher's file in, and the same file out with picks or scores."""

from fsaes.classroom.jobs import pick_file, score_file

__all__ = ["pick_file", "score_file"]
