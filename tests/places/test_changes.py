"""No post that a change of the user's places moves may be passed over."""

import random

import pytest

from physalia_etl.evidence import Geotag
from physalia_etl.places.gazetteer.names import Names
from physalia_etl.places.locator import Locator
from physalia_etl.places.own.changes import Changes
from physalia_etl.places.own.entries import OwnPlace
from physalia_etl.places.spelling import plain_words

UBATUBA = 3555406
POINT = {"ibge_code": UBATUBA, "lat": -23.402, "lon": -45.001}
XURUPITA = OwnPlace("beach", "Praia do Xurupita", **POINT)
INVENTED = [
    "Xurupita",
    "Santa Guaxica",
    "Ponta dos Quiriris",
    "Zé",
    "Mangaduc",
    "Boa Vista do Iquê",
]
CAPTIONS = ["Caravela em {}", "na Praia do {} hoje", "{}, Ubatuba - SP", "{} e Maresias", "{}"]


def spellings(name, chance):
    joined = "".join(plain_words(name))
    yield from (name, name.upper(), " ".join(joined.upper()), name.replace("Santa", "Sta."))
    yield from (f"#{joined}", f"#praiado{joined}", f"#{joined}sp", f"#{name.replace(' ', '_')}")
    yield name.replace(" dos ", " do ").replace(" do ", " ").replace("x", "ch").replace("i", "y")
    for _ in range(6):
        at, letter = chance.randrange(1, len(name)), chance.choice("aceghiqsu ")
        yield name[:at] + chance.choice([letter, "", letter + name[at]]) + name[at + 1 :]
        yield name[: at - 1] + name[at] + name[at - 1] + name[at + 1 :]


@pytest.mark.parametrize("seed", range(6))
def test_every_post_that_moves_is_reached(seed):
    chance = random.Random(seed)
    known = sorted({entry.name for _, entry in Names().coastal()})
    names = [INVENTED[seed % len(INVENTED)], *chance.sample(known, 2)]
    added = [OwnPlace(chance.choice(["beach", "alias", "osm"]), name, **POINT) for name in names]
    before, after = chance.sample([Locator(), Locator(added)], 2)
    written = [each for name in names for each in spellings(name, chance)]
    posts = [
        *((caption.format(each), None) for each in written for caption in CAPTIONS),
        *(("Caravela em Ubatuba", Geotag(each)) for each in written),
        *(("", Geotag("Quiosque", address=each)) for each in written),
    ]
    changes = Changes(before, after)

    moved = [post for post in posts if before.locate(*post) != after.locate(*post)]

    assert moved
    assert [post for post in moved if not changes.may_move(*post)] == []


@pytest.mark.parametrize(
    ("own", "caption"),
    [
        (OwnPlace("beach", "Ubu", ibge_code=3200409), "Parece q Ubu tá cheia de caravela"),
        (OwnPlace("alias", "Rio de Janeiro", ibge_code=3304557), "Na Praia Grande no Rio"),
    ],
)
def test_a_name_is_reached_after_any_word_and_in_its_short_form(own, caption):
    before, after = Locator(), Locator([own])

    assert before.locate(caption, None) != after.locate(caption, None)
    assert Changes(before, after).may_move(caption, None)


def test_a_point_near_a_new_beach_is_reached_and_other_posts_are_not():
    changes = Changes(Locator(), Locator([XURUPITA]))

    assert changes.may_move("Caravela", Geotag(lat=-23.402, lon=-45.002, accuracy_m=10))
    assert not changes.may_move("Caravela", Geotag("Tambaú", -7.115, -34.822))
    assert not changes.may_move("Caravela na praia em Ubatuba #caravelaportuguesa", None)


def test_a_corrected_tag_reaches_its_posts_alone():
    changes = Changes(Locator(), Locator([OwnPlace("tag", tag_id="77", ibge_code=UBATUBA)]))

    assert changes.may_move("", Geotag("Quiosque", tag_id="77"))
    assert not changes.may_move("", Geotag("Quiosque", tag_id="78"))
