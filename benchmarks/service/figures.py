"""Figures for a table's cells, each with its standard error."""

import math

import numpy as np


def estimate(statistic, *samples, unit=""):
    """A statistic of samples that were taken in the same rounds, with the jackknife's error."""
    count = len(samples[0])
    without_each = [
        statistic(*([*sample[:left_out], *sample[left_out + 1 :]] for sample in samples))
        for left_out in range(count)
    ]
    value, error = statistic(*samples), np.std(without_each) * math.sqrt(count - 1)
    places = 2 if value < 3 else 1 if value < 30 else 0
    return f"{value:,.{places}f} ± {error:,.{places}f}{unit}"


def ratio(tops, bottoms):
    """The ratio of two means. Take the two in turns, since the machine's speed drifts."""
    return estimate(lambda top, bottom: sum(top) / sum(bottom), tops, bottoms, unit="×")


def milliseconds(seconds):
    return estimate(lambda sample: 1000 * np.mean(sample), seconds, unit=" ms")
