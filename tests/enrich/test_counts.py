from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.counts import score
from physalia_etl.enrich.counts.choice import read_counts
from physalia_etl.evidence import NO_ANIMALS, Condition, Count, Counts, Stings


@pytest.mark.parametrize("part", ["animals", "stings"])
def test_the_captions_that_the_rules_were_made_on_are_read_as_labelled(part):
    assert score("dev", part).wrong_captions == []


@pytest.mark.parametrize(
    ("caption", "least", "most"),
    [
        ("No posto 2 tinha 30 caravelas", 30, 30),
        ("Eram umas 8 ou 10, todas pequenas", 8, 10),
        ("Vi 2 no mar e 1 na areia #caravela", 3, 3),
        ("Uma das dezenas de caravelas de hoje", 20, None),
        ("Hoje: 12 caravelas. Ontem: 80 caravelas", 12, 12),
        ("Se for à praia hoje cuidado, tem umas 30 caravelas", 30, 30),
        ("Invasão! Umas 200 caravelas, parecia a frota de Cabral", 200, 200),
        ("5 (cinco) caravelas encontradas", 5, 5),
        ("10 águas-vivas do tipo caravela", 10, 10),
        ("Quase pisei numa caravela", 1, 1),
        ("O número de caravelas chegou a 250", 250, 250),
        ("Caravelas! 🌊 Umas 15 🥵", 15, 15),
        ("a single bluebottle on the sand", 1, 1),
        ("Centenas delas, tão bonitas #mar #aguaviva #caravelaportuguesa", 200, None),
        ("so hoje ja vi 5. #caravelaportuguesa", 5, 5),
        ("Caravelas: 35 / Águas-vivas: 12", 35, 35),
        ("Caravelas - 33 / Acidentes - 0", 33, 33),
        ("Total de caravelas hoje: 14", 14, 14),
        ("umas 500 fácil. praia fechada por causa das caravelas", 500, 500),
        ("Olha essas duas! Caravelas portuguesas", 2, 2),
        ("seis águas-vivas dessas roxas (caravela) na praia", 6, 6),
        ("vi dos en la arena #carabela", 2, 2),
    ],
)
def test_a_stated_count_is_read(caption, least, most):
    assert read_counts(caption).animals == Count(least, most)


@pytest.mark.parametrize(
    "caption",
    [
        "caravela com uns 3 metros de tentáculo",
        "Bandeira lilás nos postos 3, 4 e 5 caravelas",
        "São 10 da manhã e já tem caravela",
        "dezenas de turistas fotografando a caravela",
        "de 5 a 8 caravelas por metro",
        "Contei 12 tartarugas. Depois vi 3 na areia",
        "Uma caravela morta ainda queima",
        "A caravela é formada por centenas de organismos",
        "Nunca toque em uma caravela",
        "O perigo dos organismos marinhos: caravela",
        "Depois de um mês sem caravelas, elas voltaram",
        "Não há verão sem caravelas",
        "ano passado foram 300 caravelas, esse ano voltaram",
        "quando aparecem 10 caravelas a bandeira é trocada",
        "depois do contacto com uma caravela",
        "99999999999 caravelas",
        None,
    ],
)
def test_other_numbers_and_lessons_are_no_counts(caption):
    assert read_counts(caption).animals is None


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Hoje não tem caravelas na areia", Counts(NO_ANIMALS)),
        ("Caravelas! Não entrem na água", Counts()),
        ("Eu boiando, e a caravela do lado", Counts()),
        ("Caravelas na areia e caravelas na água", Counts()),
        ("Caravela encalhada. Ninguém se queimou", Counts(condition=Condition.STRANDED)),
        ("Me queimei no sol vendo a caravela", Counts()),
        ("Caravelas picaram mais dois surfistas", Counts(stings=Stings(2, is_physalia=True))),
        ("A caravela queimou 3 dedos meus", Counts(stings=Stings(1, is_physalia=True))),
        ("Meu pai ficou com fortes queimaduras", Counts(stings=Stings(1))),
        ("Queimaduras: 12", Counts(stings=Stings(12))),
        ("8 queimados por água-viva, e vi caravela", Counts(stings=Stings(8))),
        ("8 queimados por caravela, e vi água-viva", Counts(stings=Stings(8, is_physalia=True))),
    ],
)
def test_condition_and_stings_are_only_what_is_said_of_the_animal(caption, expected):
    assert read_counts(caption) == expected


@given(
    st.integers(2, 1399),
    st.integers(1, 23),
    st.sampled_from(["Posto {}:", "Às {}h,", "Dia {},", "Com {} graus,", "Em {} km,"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_a_number_of_something_else_never_changes_the_count(number, other, opening, spell):
    caption = spell(f"{opening.format(other)} contei {number} caravelas de {other} cm")
    assert read_counts(caption).animals == Count(number, number)


WORDS = "umas 30 mil e a de caravelas sem mais , . na areia queimados 0 1.000 entre dúzia meia 🌊"


@given(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_any_text_gives_counts_that_the_database_takes(caption):
    counts = read_counts(caption)
    if animals := counts.animals:
        assert animals == NO_ANIMALS or 0 < animals.least <= (animals.most or animals.least) < 2**31
    assert counts.stings is None or (counts.stings.number > 0 and not counts.stings.is_confirmed)


@pytest.mark.parametrize(
    ("caption", "posted_on", "animals"),
    [
        ("Sábado 12 caravelas na areia", 12, None),
        ("Sexta-feira, 11 caravelas na areia", 14, None),
        ("Sábado 12 umas 30 caravelas na areia", 13, Count(30, 30)),
        ("Sábado 12 caravelas na areia", 26, Count(12, 12)),
        ("Sábado 15 caravelas na areia", 12, Count(15, 15)),
        ("Sábado 12 a 15 caravelas na areia", 12, Count(12, 15)),
        ("Sábado 12 mil caravelas na areia", 12, Count(12_000, 12_000)),
    ],
)
def test_a_number_after_a_weekday_is_no_count_if_it_is_that_days_date(caption, posted_on, animals):
    assert read_counts(caption, datetime(2024, 10, posted_on, 15, tzinfo=UTC)).animals == animals
