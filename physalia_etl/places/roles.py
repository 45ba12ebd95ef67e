"""Why a caption names a place, when it is not because the animal was there."""

import re
from enum import Enum, auto

from physalia_etl.places.text import Text


class Role(Enum):
    SCENE = auto()
    ASIDE = auto()  # Where the author lives or is going, or a comparison. At most a hint.
    INDOORS = auto()  # An aquarium, a museum or a campus there.
    ADDRESS = auto()  # A street's name, or where to find a business. Says nothing.


INDOORS = re.compile(
    r"""\b(?:a[cq]{1,2}uari(?:o|um)s?|a[cq]{1,2}ua\ ?mundo|oceanari(?:o|um)|oceanic\ aquarium
    |museu[ms]?|zoologico|campus|universi(?:dade|ty)|faculdades?|laboratorio|colegio|shopping
    |instituto\ (?:federal|de|oceanografico|butantan)|centro\ (?:de\ (?:biociencias|ciencias
    |estudos|biologia|convencoes)|universitario)|escola(?!\ de\ (?:surf|kite|vela|mergulho))
    |hospital|aeroporto|biblioteca|tattoo|tatuagem|estudio|studio|atelie|cebimar|labomar
    |uf(?:rj|sc|ba|pe|rpe|pb|rn|al|es|pr|pa|ma|pi|rgs|sb|c|f|s)|usp|unesp|unifesp|uerj|uesc|furg
    |unirio|univali|unisanta|unifor|udesc|uema|puc|if(?:sc|ba|pe|pb|rn|ce|al|es|ma|rj|sp))\b""",
    re.VERBOSE,
)
_BEFORE_NAME = r"\W{0,3}(?:(?:d[aeo]|em|n[ao]|pr[ao]|para|ao?|[oa])\ +){0,2}$"
_INDOORS = re.compile(
    rf"(?:{INDOORS.pattern})(?:\ (?!praia|mar\b|areia)\w+){{0,2}}{_BEFORE_NAME}", re.VERBOSE
)
_ASIDE = re.compile(
    rf"""\b(?:sou|somos|moro|moramos|mora|morando|nasci|nascid[oa]|natural|vim|viemos|vind[oa]s?
    |veio|vieram|saindo|saimos|sai|direto|diretamente|longe|turistas?|indo|vou|vamos|rumo|voltando
    |voltar|volta|proxim[ao]\ (?:parada|destino)|parece|parecia|igual|diferente|que\ nem|nao\ e
    |nao\ (?:foi|era|estou)|conhecer|origem|originari[ao]s?|tipicas?|nativas?|amig[oa]s?
    ){_BEFORE_NAME}""",
    re.VERBOSE,
)
_STREET = re.compile(
    r"\b(?:rua|r\.|av\.?|avenida|travessa|alameda|praca|rodovia|edificio|dra?\.|profa?\.) ?"
    r"(?:d[aeo] )?$"
)
_TRADE = re.compile(
    r"""(?<![\#\w])(?:tatt?oo?|tatuage(?:m|ns)|tatuador|tatuei|estudio|studio|atelie|orcamento
    |agende|agendamento|agenda\ aberta|encomend|frete|enviamos|entregamos|a\ venda|nossa\ loja
    |loja\ fisica|inscricoes|matriculas)|\#(?:tatuador|tattooartist|flashtattoo|tattoo2me)""",
    re.VERBOSE,
)
_SEASIDE = re.compile(
    r"""(?<![\#\w])(?:(?:praias?|areia|orla|vi|vimos|achei|achamos|beira)\b
    |encontr(?:ei|amos|ad|ou)|apare(?:ce|ci)|avist|encalh|queim|mergulh)""",
    re.VERBOSE,
)


def is_advert(text: Text) -> bool:
    return bool(_TRADE.search(text.lower))


def role_of(text: Text, index: int, is_in_advert: bool) -> Role:
    """The role of the name that starts at a word."""
    word = text.words[index]
    if word.is_hashtag:
        return Role.ADDRESS if is_in_advert and not _SEASIDE.search(text.lower) else Role.SCENE
    if _STREET.search(text.lower, max(0, word.start - 16), word.start):
        return Role.ADDRESS
    if is_in_advert and not _SEASIDE.search(text.sentence_around(index)):
        return Role.ADDRESS
    before = text.sentence_before(index, most=50)
    if _INDOORS.search(before):
        return Role.INDOORS
    return Role.ASIDE if _ASIDE.search(before) else Role.SCENE
