"""Find the pupils of an earlier snapshot in the file as it is now.

Two rows are one pupil's only if something singles out both of them. Their places in the file
count only while no row has changed or moved.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fsaes.classroom.stored.snapshot import ANSWER, ID, NAME, OTHER, TIME, Snapshot, is_sentence

SAME_QUIZ, MAYBE_THIS_QUIZ, OTHER_QUIZ = "same", "maybe", "other"
FEWEST_UNCHANGED = 3  # answers of a few words. A pupil or two may well give theirs again next week


class Shared(NamedTuple):
    """A column that both snapshots have."""

    kind: str
    old: list[str]
    new: list[str]


@dataclass(frozen=True)
class Match:
    """Rows are given by their positions, in the `old` snapshot and the `new`."""

    old: Snapshot
    new: Snapshot

    @cached_property
    def columns(self) -> list[Shared]:
        columns = shared_columns(self.old, self.new)
        names = [column for column in columns if column.kind == NAME]
        return [c for c in columns if not is_reformatted(c) and not is_renumbered(c, names)]

    @cached_property
    def answers(self) -> Shared:
        return Shared(ANSWER, self.old.answers, self.new.answers)

    @cached_property
    def identifying(self) -> list[Shared]:
        """Where no column is known to name the pupils, any but an answer may."""
        known = [column for column in self.columns if column.kind in [ID, NAME]]
        return known or [column for column in self.columns if column.kind == OTHER]

    @cached_property
    def is_unchanged(self) -> bool:
        return all(column.old == column.new for column in [self.answers, *self.columns])

    @cached_property
    def pupils(self) -> dict[int, int]:
        """Map an old row to the same pupil's new one. Their answer may have changed."""
        if self.is_unchanged:
            return {row: row for row in range(len(self.old.answers))}
        pairs: dict[int, int] = {}
        taken: set[int] = set()
        for old, new in [*self._by_id(), *self._by_every_cell(), *self._by_name_and_sentence()]:
            if old not in pairs and new not in taken:
                pairs[old] = new
                taken.add(new)
        return pairs

    def _by_id(self) -> Iterable[tuple[int, int]]:
        """An id or an address outranks a name, unless another id says otherwise."""
        ids = [column for column in self.columns if column.kind == ID]
        for column in ids:
            for old, new in singled_out([column]):
                both = [(each.old[old], each.new[new]) for each in ids]
                if column.old[old] and all(then == now for then, now in both if then and now):
                    yield old, new

    def _by_every_cell(self) -> Iterable[tuple[int, int]]:
        return singled_out([self.answers, *self.columns]) if self._can_compare_pupils else []

    @cached_property
    def _can_compare_pupils(self) -> bool:
        """Of a file with only addresses and one with only names, equal rows show nothing."""
        are_both_named = all(
            any(column.kind in [ID, NAME] for column in each.columns)
            for each in [self.old, self.new]
        )
        return not are_both_named or any(column.kind in [ID, NAME] for column in self.columns)

    def _by_name_and_sentence(self) -> Iterable[tuple[int, int]]:
        """This finds a pupil without an id, after one of their other answers was corrected."""
        for column in [self.answers, *self.columns]:
            if column.kind == ANSWER:
                pairs = singled_out([column, *self.identifying])
                yield from ((old, new) for old, new in pairs if is_sentence(column.old[old]))

    @cached_property
    def alike(self) -> list[tuple[list[int], list[int]]]:
        """The groups of old and new rows that are the same in every cell, and not told apart."""
        if not self._can_compare_pupils:
            return []
        groups = grouped([self.answers, *self.columns]).values()
        return [(old, new) for old, new in groups if old and new and old[0] not in self.pupils]

    @cached_property
    def verdict(self) -> str:
        """Say whether this is the same class's work on the same question."""
        if self.old.is_in_doubt:
            return MAYBE_THIS_QUIZ
        then, now = self.old.answers, self.new.answers
        kept = [then[old] for old, new in self.pupils.items() if then[old] == now[new]]
        unchanged, changed = len(kept), len(self.pupils) - len(kept)
        for old_rows, new_rows in self._namesakes.values():
            before = Counter(then[row] for row in old_rows)
            after = Counter(now[row] for row in new_rows)
            kept += before & after
            unchanged += (before & after).total()
            changed += min((before - after).total(), (after - before).total())
        if len(set(filter(is_sentence, kept))) > 1:
            return SAME_QUIZ
        if changed <= 1 and unchanged >= min(FEWEST_UNCHANGED, len(then)):
            return SAME_QUIZ
        return MAYBE_THIS_QUIZ if unchanged else OTHER_QUIZ

    def candidates(self, row: int) -> list[int]:
        """Return the new rows that could be this pupil's, for the teacher to choose from."""
        if row in self.pupils:
            return [self.pupils[row]]
        identity = tuple(column.old[row] for column in self.identifying)
        namesakes = self._namesakes[identity][1] if any(identity) else []
        return namesakes or self._by_answer.get(self.old.answers[row], [])

    @cached_property
    def _left_over(self) -> tuple[list[int], list[int]]:
        taken = set(self.pupils.values())
        old_rows = [row for row in range(len(self.old.answers)) if row not in self.pupils]
        return old_rows, [row for row in range(len(self.new.answers)) if row not in taken]

    @cached_property
    def _namesakes(self) -> "Groups":
        return dict(grouped(self.identifying, *self._left_over))

    @cached_property
    def _by_answer(self) -> dict[str, list[int]]:
        """The rows of pupils who are nameless, or whose names are new and may be corrected."""
        rows = defaultdict(list)
        for identity, (old_rows, new_rows) in self._namesakes.items():
            if not any(identity) or not old_rows:
                for row in new_rows:
                    rows[self.new.answers[row]].append(row)
        return rows


Groups = dict[tuple[str, ...], tuple[list[int], list[int]]]


def grouped(
    columns: list[Shared],
    old_rows: Sequence[int] | None = None,
    new_rows: Sequence[int] | None = None,
) -> Groups:
    """Gather the old and the new rows that have the same cells in these columns."""
    groups: Groups = defaultdict(lambda: ([], []))
    for row in range(len(columns[0].old)) if old_rows is None else old_rows:
        groups[tuple(column.old[row] for column in columns)][0].append(row)
    for row in range(len(columns[0].new)) if new_rows is None else new_rows:
        groups[tuple(column.new[row] for column in columns)][1].append(row)
    return groups


def singled_out(columns: list[Shared]) -> list[tuple[int, int]]:
    """Pair the rows whose cells in these columns no other row had then, or has now."""
    groups = grouped(columns).values()
    return [(old[0], new[0]) for old, new in groups if len(old) == len(new) == 1]


def shared_columns(old: Snapshot, new: Snapshot) -> list[Shared]:
    """Pair columns by their titles. One that has a new title is known by what it holds."""
    by_title = {column.title: column for column in new.columns}
    retitled = [c for c in new.columns if c.title not in old.titles and c.kind != ANSWER]
    shared = []
    for column in old.columns:
        now = by_title.get(column.title)
        if now is None and column.kind != ANSWER:
            held = set(column.cells) - {""}
            now = next((other for other in retitled if held.intersection(other.cells)), None)
        if now is not None:
            shared.append(Shared(column.kind, column.cells, now.cells))
    return shared


def is_reformatted(column: Shared) -> bool:
    """A spreadsheet writes every date anew when it saves a file."""
    return column.kind == TIME and not (set(column.old) & set(column.new)) - {""}


def is_renumbered(column: Shared, names: list[Shared]) -> bool:
    """An "id" that passes from one pupil to another only counts the rows."""
    if column.kind != ID or not names:
        return False
    were_unique = {cell for cell, count in Counter(column.old).items() if cell and count == 1}
    return any(
        column.new[new] != column.old[old] and column.new[new] in were_unique
        for old, new in singled_out(names)
    )
