import random
import re

import pytest

from testsmith_agent.run import distances


def distance(relation, left, right):
    return distances.to_other_outcome(relation, left, right, holds=False)[0]


def test_a_nearer_number_is_nearer_under_every_relation():
    draw = random.Random(1)
    for _ in range(500):
        goal, near, more = (draw.randrange(1, 10**6) for _ in range(3))
        for relation in (distances.EQUAL, distances.BELOW, distances.AT_MOST):
            far = distance(relation, goal + near + more, goal)
            assert 0 < distance(relation, goal + near, goal) < far


@pytest.mark.parametrize(
    ("relation", "near", "far", "right"),
    [
        (distances.EQUAL, "opem", "xxxx", "open"),
        (distances.EQUAL, (1, 3), (1, 9), (1, 2)),
        (distances.EQUAL, 7, "7", 5),
        (distances.MEMBER, 11, 50, {10, 100}),
        (distances.MEMBER, "rex", "zzz", {"red": 1}),
    ],
)
def test_nearer_value_has_smaller_distance(relation, near, far, right):
    assert distance(relation, near, right) < distance(relation, far, right)


def test_a_failed_call_says_what_it_looked_for():
    assert distances.sought_by("USD 5", "startswith", ("EUR",))[1:] == ("USD", "EUR")
    assert distances.sought_by(re.compile("a+"), "match", ("b",))[:2] == (distances.PATTERN, "b")


def test_no_method_of_the_subject_runs():
    class Touchy(list):
        def __iter__(self):
            raise AssertionError

    assert distance(distances.MEMBER, 1, Touchy([2])) == 1
