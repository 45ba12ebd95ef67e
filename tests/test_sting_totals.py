"""Which reports of stings are added, and which may tell of the same people."""

import random
from datetime import date, timedelta
from itertools import combinations

import pytest

from physalia_etl.events import Beach, Site
from physalia_etl.sting_totals import StingReport, counted_reports, physalia_stings, total_stings


def told(stings, day=0, beach=None, tables="", *, days=1, town=1, is_physalia=False):
    """Each letter of `tables` is one table."""
    first = date(2024, 1, 1) + timedelta(day)
    site = Site(first, first + timedelta(days - 1), town, 0, 0)
    place = Beach(town, "Town", "PR", beach)
    return StingReport("", site, place, stings, is_physalia, list(tables), None)


def numbered(reports):
    return [report._replace(report_id=str(number)) for number, report in enumerate(reports)]


EXAMPLES = {
    "no report": ([], 0),
    "a post repeats the table": ([told(37, 0, "A", "t"), told(37)], 37),
    "a post gives more for the town": ([told(37, 0, "A", "t"), told(40)], 40),
    "beaches give more than the town": ([told(37, 0, "A"), told(5, 0, "B"), told(40)], 42),
    "posts repeat a headline": ([told(300), told(300), told(300)], 300),
    "rows of one table": ([told(1, 0, "A", "t"), told(1, 0, "A", "t"), told(4, 0, None, "t")], 6),
    "two tables of one beach": ([told(20, 0, "A", "t"), told(17, 0, "A", "u")], 20),
    "a table split by day": ([told(20, 0, "A", "t"), told(17, 1, "A", "u")], 37),
    "a longer copy of a table": ([told(20, 0, "A", "tu"), told(17, 0, "A", "u")], 37),
    "two towns": ([told(5), told(7, town=2)], 12),
    "a weekend and its days": ([told(40, days=2), told(30, 0, "A"), told(7, 1, "A")], 40),
    "days over their weekend": ([told(40, days=2), told(30), told(17, 1, "A")], 47),
    "a chain of two days": ([told(40, days=2), told(1, 1, days=2), told(40, 2, days=2)], 80),
    "a table's weeks and a post": (
        [told(30, 0, "A", "t", days=7), told(20, 0, "B", "t", days=7), told(4, 3)],
        50,
    ),
}


@pytest.mark.parametrize(("reports", "total"), EXAMPLES.values(), ids=EXAMPLES)
def test_a_total_is_the_least_that_the_reports_support(reports, total):
    assert total_stings(numbered(reports)) == total


def test_a_cause_that_only_the_smaller_report_names_still_counts():
    reports = numbered([told(37, 0, "A", "t"), told(30, is_physalia=True)])
    assert (total_stings(reports), physalia_stings(reports)) == (37, 30)


def test_of_equal_figures_the_beach_is_kept():
    (counted,) = counted_reports(numbered([told(9), told(9, 0, "A")]))
    assert counted.beach.locality == "A"


def are_different_people(one, other):
    beaches = {one.beach.locality, other.beach.locality}
    return bool(
        set(one.tables) & set(other.tables)
        or one.beach.ibge_code != other.beach.ibge_code
        or (len(beaches) == 2 and None not in beaches)
        or one.site.last_day < other.site.first_day
        or other.site.last_day < one.site.first_day
    )


def random_report(dice):
    beach, tables = dice.choice([None, "A", "B"]), dice.choice(["", "", "t", "u", "tu"])
    days, town = dice.choice([1, 1, 1, 2, 5]), dice.choice([1, 1, 1, 2])
    return told(dice.randint(1, 9), dice.randrange(5), beach, tables, days=days, town=town)


def test_no_person_counts_twice_no_reporter_is_undercut_and_order_does_not_matter():
    dice = random.Random(1)
    for _ in range(1000):
        reports = numbered(random_report(dice) for _ in range(dice.randint(1, 12)))
        counted, total = counted_reports(reports), total_stings(reports)
        assert all(are_different_people(*pair) for pair in combinations(counted, 2))
        assert total >= max(one.stings for one in reports)
        for table in "tu":
            assert total >= sum(one.stings for one in reports if table in one.tables)
        for town in (1, 2):
            own = [one for one in reports if one.beach.ibge_code == town]
            beaches = [[one for one in own if one.beach.locality == name] for name in "AB"]
            assert total_stings(own) >= sum(map(total_stings, beaches))
        assert total_stings(numbered(dice.sample(reports, len(reports)))) == total
        repeated = dice.choice(reports)._replace(tables=[])
        assert total_stings(numbered([*reports, repeated])) == total
