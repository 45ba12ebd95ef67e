import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physalia_etl.enrich.language import detect_language

PROSE = [
    ("Encontrei essa caravela na areia hoje de manhã #beach #sunset #travel #ocean", "pt"),
    ("gente nao encostem nesse bicho, queima muito", "pt"),
    ("CUIDADO COM AS CRIANÇAS NA BEIRA DA PRAIA", "pt"),
    ("𝐎𝐥𝐡𝐚 𝐨 𝐪𝐮𝐞 𝐞𝐮 𝐚𝐜𝐡𝐞𝐢 𝐧𝐚 𝐩𝐫𝐚𝐢𝐚 𝐡𝐨𝐣𝐞", "pt"),
    ("Found this washed up on the beach this morning #praia #caravelaportuguesa", "en"),
    ("Hoy encontramos una carabela en la playa, mucho cuidado", "es"),
    ("Une physalie échouée sur la plage ce matin, ne la touchez pas", "fr"),
    ("Diese Qualle haben wir heute am Strand gefunden", "de"),
    ("Oggi abbiamo trovato questa medusa sulla spiaggia", "it"),
    ("今日は海でカツオノエボシを見つけました", "ja"),
    ("今天我们在海边发现了这个", "zh"),
]


@pytest.mark.parametrize(("caption", "language"), PROSE)
def test_prose_gives_its_language(caption, language):
    assert detect_language(caption) == language


@pytest.mark.parametrize(
    "caption",
    [
        None,
        "",
        "💙🌊",
        "#caravelaportuguesa #praia",
        "Physalia physalis",
        "Physalia physalis (Linnaeus, 1758)",
        "Caravela 💜",
        "@alguem https://example.org/praia",
        "kkkkkkkkkk",
        "12/03/2019",
    ],
)
def test_a_caption_without_prose_is_undetermined(caption):
    assert detect_language(caption) == "und"


def test_a_huge_caption_is_judged_by_its_start():
    assert detect_language("Olha o que eu achei na praia hoje. " * 100_000) == "pt"


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(max_size=40) | st.text("aeiou lmnrst", max_size=30), max_size=5))
def test_the_answer_is_a_code_whatever_the_order_of_calls(captions):
    forwards = [detect_language(caption) for caption in captions]
    assert forwards == [detect_language(caption) for caption in reversed(captions)][::-1]
    assert all(code == "und" or len(code) == 2 for code in forwards)
