import pytest
from hypothesis import given
from hypothesis import strategies as st

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.fusion import RULES, fuse, picture_verdict, post_verdict
from physalia_etl.classify.manifest import Fusion
from physalia_etl.evidence import Verdict

THRESHOLDS = Bundle.starter().manifest.thresholds
scores = st.floats(0, 1)
fusions = st.builds(Fusion, rule=st.sampled_from(sorted(RULES)), prior=st.floats(0.01, 0.99))
rank = list(Verdict).index


def verdict(caption, picture, fusion):
    return post_verdict(fuse(caption, picture, fusion), caption, picture, THRESHOLDS)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("product", 0.96), ("sum", 1), ("average", 0.7), ("max", 0.8), ("min", 0.6)],
)
def test_the_five_rules(rule, expected):
    assert fuse(0.6, 0.8, Fusion(rule=rule, prior=0.2)) == pytest.approx(expected)


@pytest.mark.parametrize("rule", ["product", "sum"])
def test_a_caption_at_the_prior_changes_nothing(rule):
    assert fuse(0.3, 0.8, Fusion(rule=rule, prior=0.3)) == pytest.approx(0.8)


@given(scores, scores, fusions)
def test_a_fused_score_is_a_probability(caption, picture, fusion):
    assert 0 <= fuse(caption, picture, fusion) <= 1


@given(scores, scores, fusions)
def test_no_caption_raises_the_pictures_verdict(caption, picture, fusion):
    assert rank(verdict(caption, picture, fusion)) <= rank(picture_verdict(picture, THRESHOLDS))


@given(scores, st.floats(THRESHOLDS.picture_yes, 1), fusions)
def test_no_caption_rejects_a_clear_picture(caption, picture, fusion):
    assert verdict(caption, picture, fusion) is not Verdict.NO


@given(fusions)
def test_a_lesson_sends_the_clearest_picture_to_review(fusion):
    assert verdict(0.01, 1, fusion) is Verdict.UNSURE


@given(scores, scores, scores, fusions)
def test_a_better_picture_never_lowers_the_verdict(caption, one, other, fusion):
    worse, better = sorted((one, other))
    assert rank(verdict(caption, worse, fusion)) <= rank(verdict(caption, better, fusion))
