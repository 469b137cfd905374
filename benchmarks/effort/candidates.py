"""The candidates that an engineer would compare, from one classifier's probabilities."""

import numpy as np

LEVELS = (0.8, 0.9, 0.95, 0.99)
EVERY_LEVEL = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99, 0.995)
CLASS_LEVELS = (0.9, 0.95)
CONFIDENCES = (0.6, 0.8)
WATCHED_LEVEL = 0.98
MANY_CLASSES = 20


def sweep(calibration, labels, test, watched):
    """A menu of 12 to 15 candidates: each one's (n, K) mask on `test`.

    `calibration` holds the probabilities of instances whose true classes are `labels`.
    Two variants take care not to miss the class `watched`.
    """
    classes = test.shape[1]
    scores = calibration[np.arange(len(labels)), labels]
    ranks = _ranks(test)
    lengths = (2, 3, 5, 8) if classes >= MANY_CLASSES else (2, 3)
    masks = {f"top_{k}": ranks < k for k in (1, *lengths) if k <= classes}
    masks |= {f"lac_{100 * level:g}": test >= _cutoff(scores, level) for level in LEVELS}
    for level in CLASS_LEVELS:
        masks[f"by_class_{100 * level:g}"] = test >= _cutoffs(scores, labels, classes, level)
    for confidence in CONFIDENCES:
        masks[f"abstain_{100 * confidence:g}"] = (ranks == 0) & (test >= confidence)
    cutoff = _cutoff(scores[labels == watched], WATCHED_LEVEL)
    suspected = (np.arange(classes) == watched) & (test >= cutoff)
    for name in ("top_1", "lac_90"):
        masks[f"{name}_careful"] = masks[name] | suspected
    return masks


def conformal(calibration, labels, test):
    """The masks on `test` of top-k, and of LAC, APS and class-conditional LAC at twelve levels."""
    classes, truth = test.shape[1], (np.arange(len(labels)), labels)
    ranks, random = _ranks(test), np.random.default_rng(0)
    adaptive, adaptive_of_truth = _adaptive(test, random), _adaptive(calibration, random)[truth]
    masks = {f"top_{k}": ranks < k for k in (1, 2, 3, 4, 5, 8) if k <= classes}
    for level in EVERY_LEVEL:
        name, by_class = f"{100 * level:g}", _cutoffs(calibration[truth], labels, classes, level)
        masks[f"lac_{name}"] = test >= _cutoff(calibration[truth], level)
        masks[f"by_class_{name}"] = test >= by_class
        masks[f"aps_{name}"] = (adaptive >= _cutoff(adaptive_of_truth, level)) | (ranks == 0)
    return masks


def _ranks(table):
    return (-table).argsort(axis=1, kind="stable").argsort(axis=1)


def _adaptive(table, random):
    """Minus the randomised APS score, so that higher conforms better, as a probability does."""
    above = np.take_along_axis(np.sort(table)[:, ::-1].cumsum(axis=1), _ranks(table), axis=1)
    return random.random((len(table), 1)) * table - above


def _cutoffs(scores, labels, classes, level):
    return [_cutoff(scores[labels == label], level) for label in range(classes)]


def _cutoff(scores, level):
    """The conformal cutoff. With too few scores for the level, it is the least of them."""
    place = max(int((len(scores) + 1) * (1 - level) + 1e-9), 1)
    return np.sort(scores)[place - 1] if len(scores) else 0
