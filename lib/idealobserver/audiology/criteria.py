"""The evaluator of referral rules: three-valued logic over what blank cells could hold.

Each test compares the range of its statistic (see kinds.py) with a limit: true, false, or unknown
if the range straddles the limit. With FALSE < UNKNOWN < TRUE, "all" is the minimum and "any" the
maximum (Kleene's logic).
"""

import operator

import numpy as np
from numpy.typing import NDArray

from .kinds import Condition, Ranges, kind_of
from .patients import BONE_EARS, EARS, LOUDEST, QUIETEST

Facts = dict[str, NDArray[np.float64]]  # columns of a table of patients
States = NDArray[np.int8]

FALSE, UNKNOWN, TRUE = 0, 1, 2
COMPARISONS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
CONDUCTIONS = {"air": EARS, "bone": BONE_EARS}
ROUNDING = 1e-9  # 25.3 - 10.3 must be exactly 15, though binary fractions make it less


def parts(condition: Condition) -> list[Condition]:
    return condition["any" if "any" in condition else "all"]


def leaves(condition: Condition) -> list[Condition]:
    """Return the tests in a condition."""
    if "test" in condition:
        return [condition]
    return [test for part in parts(condition) for test in leaves(part)]


def comparison(test: Condition) -> tuple[str, float]:
    """Return how a test compares, and with what. A symptom is met when it is at least 1."""
    return next(((key, test[key]) for key in COMPARISONS if key in test), ("at_least", 1))


def ears_of(test: Condition) -> tuple[str, str]:
    """Return how the names of a test's threshold columns start."""
    return CONDUCTIONS[test.get("conduction", "air")]


def inputs(test: Condition) -> list[list[str]]:
    """Return the columns behind each argument of a test's statistic."""
    if "hz" not in test:
        return [[column] for column in kind_of(test).columns]
    return [[f"{ear}_{hz}" for hz in test["hz"]] for ear in ears_of(test)]


def thresholds_read(condition: Condition) -> set[str]:
    tests = [test for test in leaves(condition) if "hz" in test]
    return {column for test in tests for ear in inputs(test) for column in ear}


def statistic(test: Condition, facts: Facts) -> Ranges:
    """Return the least and the greatest value that a test's statistic could have at each place."""
    kind = kind_of(test)
    given = [np.column_stack([facts[column] for column in group]) for group in inputs(test)]
    bounds = np.reshape(kind.bounds, (2, 1, 1))
    return kind.statistic(*(np.where(np.isnan(values), bounds, values) for values in given))


def truth(condition: Condition, facts: Facts) -> States:
    """Return FALSE, UNKNOWN or TRUE for each patient. It may err, but only towards UNKNOWN."""
    if "test" not in condition:
        states = [truth(part, facts) for part in parts(condition)]
        return np.max(states, axis=0) if "any" in condition else np.min(states, axis=0)
    name, limit = comparison(condition)
    ends = statistic(condition, facts).max(axis=2)
    ends[np.abs(ends - limit) < ROUNDING] = limit
    return COMPARISONS[name](ends, limit).sum(axis=0, dtype=np.int8)  # neither end, one or both


def settle(condition: Condition, facts: Facts) -> States:
    """Return :func:`truth`, made exact for patients with one blank among whole-dB thresholds.

    Ranges forget that two tests share a blank, which cannot be low for one and high for the other.
    So try each whole dB in it: if all give one answer, that is the answer.
    """
    states, read = truth(condition, facts), thresholds_read(condition)
    rows = np.flatnonzero(states == UNKNOWN)
    levels = np.reshape([facts[column][rows] for column in read], (len(read), len(rows)))
    rows = rows[(np.isnan(levels).sum(axis=0) == 1) & ~(levels % 1 > 0).any(axis=0)]
    if not rows.size:
        return states

    def filled(level: float) -> States:
        some = {column: values[rows] for column, values in facts.items()}
        return truth(condition, some | {c: np.nan_to_num(some[c], nan=level) for c in read})

    answer = filled(LOUDEST)
    for level in sorted(np.arange(QUIETEST, LOUDEST), key=lambda level: level % 10):  # coarse first
        agreed = (filled(level) == answer) & (answer != UNKNOWN)
        rows, answer = rows[agreed], answer[agreed]
        if not rows.size:
            break
    states[rows] = answer
    return states
