from datetime import UTC, date, datetime

from hypothesis import given
from hypothesis import strategies as st

from physalia_etl.evidence import Geotag
from physalia_etl.post import Content

TIMES = [None, datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 2, tzinfo=UTC)]
TAGS = [None, Geotag("Pipa"), Geotag("Pipa", -6.2, -35.0), Geotag(None, -6.3, -35.0, "7")]
TAGS += [Geotag("Natal"), Geotag("Santos", -24.0, -46.3)]
contents = st.builds(
    Content,
    posted_at=st.sampled_from(TIMES),
    caption=st.sampled_from([None, "mar", "sol", "mar e sol"]),
    author_id=st.sampled_from([None, "1"]),
    geotag=st.sampled_from(TAGS),
    observed_on=st.sampled_from([None, date(2024, 1, 1), date(2023, 1, 1)]),
    revised_at=st.sampled_from(TIMES),
)


@given(contents, contents, contents)
def test_copies_merge_alike_in_any_order_and_any_number_of_times(a, b, c):
    assert a.merged_with(b) == b.merged_with(a)
    assert a.merged_with(b).merged_with(c) == a.merged_with(b.merged_with(c))
    assert a.merged_with(b).merged_with(b) == a.merged_with(b)


def test_each_copy_fills_the_others_gaps():
    merged = Content(caption="mar", geotag=TAGS[1]).merged_with(Content(TIMES[1], geotag=TAGS[2]))
    assert merged == Content(TIMES[1], "mar", geotag=TAGS[2])


def test_a_later_revision_can_withdraw_a_place():
    hidden = Content(revised_at=TIMES[2])
    assert Content(geotag=TAGS[2], revised_at=TIMES[1]).merged_with(hidden) == hidden


def test_a_second_name_for_the_place_is_kept_as_a_rival():
    merged = Content(geotag=Geotag("Santos")).merged_with(Content(geotag=Geotag("Natal")))
    assert (merged.geotag, merged.rival_geotag) == (Geotag("Santos"), Geotag("Natal"))
