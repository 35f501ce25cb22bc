"""Lesson 03's losses, for stored assignments of lab 03b whose test has no copy of them.

Grades rest on this file, so it does not change with the lesson. It lies among the lessons' sources
because a student's notebook cannot read those while it is graded.
"""

import torch


def class_loss(logits, labels):
    log_p = logits.log_softmax(dim=1)
    entropy = -(log_p.exp() * log_p).sum(dim=1)
    return (-log_p[range(len(labels)), labels] - 0.1 * entropy).mean()


def contrastive_loss(embeddings, labels, pairs, margin):
    total = 0
    for i, j in pairs:
        d = torch.dist(embeddings[i], embeddings[j])
        total += d**2 if labels[i] == labels[j] else (margin - d).relu() ** 2
    return total / len(pairs)
