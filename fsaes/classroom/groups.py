"""Group the weaker answers by what they say, so that a teacher can help several pupils at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer

from fsaes.classroom.results import Results
from fsaes.models.features import words, zipf

PUPILS_PER_GROUP, MOST_GROUPS, KEY_WORDS = 6, 6, 6
FUNCTION_WORDS_ABOVE = 5.7  # on the Zipf scale: "the", "because"
LEAST_DIFFERENCE = 0.25  # in the share of answers that use a word


@dataclass
class Group:
    members: list[int]  # positions, the most typical first
    often: list[str]  # words that they use more than the stronger answers do
    seldom: list[str]  # and less


def support_groups(results: Results) -> list[Group]:
    """Cluster the lowest-scoring third of the honest attempts by their embeddings."""
    scorer, texts, scores = results.standard.scorer, results.answers.texts, results.final()
    attempts = np.flatnonzero(~results.machine["empty"] & ~results.screened.any(axis=1))
    if len(attempts) < 2:
        return []
    own = scores[attempts]
    is_weak = (own <= np.quantile(own, 1 / 3, method="lower")) & (own < own.max())
    weak, strong = attempts[is_weak], attempts[~is_weak]
    if len(weak) < 2:
        return []

    vectors = scorer.transform([texts[at] for at in weak])
    count = min(len(weak) // PUPILS_PER_GROUP, MOST_GROUPS, len(np.unique(vectors, axis=0)))
    clusters = KMeans(max(count, 1), n_init=5, random_state=0).fit(vectors)
    distance = clusters.transform(vectors).min(axis=1)
    counter = CountVectorizer(analyzer=words, binary=True)
    uses = counter.fit_transform(texts)
    vocabulary = counter.get_feature_names_out()

    def share(rows: NDArray) -> NDArray:
        return uses[rows].getnnz(axis=0) / len(rows)

    def leading(difference: NDArray) -> list[str]:
        order = np.argsort(-difference, kind="stable")[: (difference >= LEAST_DIFFERENCE).sum()]
        telling = (w for w in vocabulary[order] if zipf(w, scorer.language) < FUNCTION_WORDS_ABOVE)
        return list(telling)[:KEY_WORDS]

    groups = []
    for label in np.unique(clusters.labels_):
        inside = clusters.labels_ == label
        members = weak[inside][distance[inside].argsort()]
        if len(members) > 1:
            more = share(members) - share(strong)
            groups.append(Group(members.tolist(), leading(more), leading(-more)))
    return sorted(groups, key=lambda group: -len(group.members))
