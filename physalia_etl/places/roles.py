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
_INDOORS = re.compile(
    rf"(?:{INDOORS.pattern})(?:\ (?!praia|mar\b|areia|em\b)\w+){{0,2}}\W+(?:(?:d[aeo]|(em))\ +)?$",
    re.VERBOSE,
)
_ASIDE = re.compile(
    r"""\b(?:(?:sou|somos|natural|vim|vem|viemos|vind[oa]s?|veio|vieram|saindo|saimos|sai|direto
        |diretamente|longe|turistas?|amig[oa]s?|diferente|originari[ao]s?)\ d[aeo]s?
    |(?:moro|moramos|mora|morando|nasci|nascid[oa]|nao\ (?:foi|era|estou|e))\ (?:em|n[ao])
    |(?:indo|vou|vamos|voltando|voltar|rumo|quero\ ir|queria\ ir)\ (?:pr[ao]|para|ao?)(?:\ [ao])?
    |(?:proxim[ao]\ (?:parada|destino)|parece|parecia|igual|que\ nem|nao\ e|quero\ conhecer)
        :?(?:\ [ao])?
    )\ +$""",
    re.VERBOSE,
)
# How a lesson gives the animal's range.
_RANGE = re.compile(
    r"\b(?:comu(?:m|ns)|ocorrem?|habitam?|vivem?|tipicas?|nativas?|origem|nome|conhecidas?)\b"
)
_STREET = re.compile(
    r"\b(?:rua|r\.|av\.?|avenida|travessa|alameda|praca|rodovia|edificio|dra?\.|profa?\.) ?"
    r"(?:d[aeo] )?$"
)
_OTHER_BUSINESS = re.compile(
    r"""(?<![\#\w])(?:tatt?oo?|tatuage(?:m|ns)|tatuador|tatuei|estudio|studio|atelie|orcamento
    |agende|agendamento|agenda\ aberta|encomend|frete|enviamos|entregamos|a\ venda|nossa\ loja
    |loja\ fisica|inscricoes|matriculas|libertadores|brasileirao|torcida|futebol|golaco
    |seculo\ x|em\ 1500|referencias?(?:\ bibliograficas?)?:|bibliografia|editora)
    |\#(?:tatuador|tattooartist|flashtattoo|tattoo2me)""",
    re.VERBOSE,
)
_SEASIDE = re.compile(
    r"""(?<![\#\w])(?:(?:praias?|areia|orla|vi|vimos|achei|achamos|beira)\b
    |encontr(?:ei|amos|ad|ou)|apare(?:ce|ci)|avist|encalh|queim|mergulh)""",
    re.VERBOSE,
)


def has_other_business(text: Text) -> bool:
    """Whether the caption is about a tattoo, a sale, football, history or books."""
    return bool(_OTHER_BUSINESS.search(text.searchable))


def is_street(text: Text, index: int) -> bool:
    return bool(_STREET.search(text.before(index, 20)))


def role_of(text: Text, index: int, is_off_topic: bool, is_foreign: bool) -> Role:
    """The role of the name that starts at a word."""
    if text.words[index].is_hashtag:
        return Role.ADDRESS if is_off_topic and not _SEASIDE.search(text.searchable) else Role.SCENE
    if is_street(text, index):
        return Role.ADDRESS
    if is_off_topic and not _SEASIDE.search(text.sentence_around(index)):
        return Role.ADDRESS
    before = text.sentence_before(index, most=50)
    # A class "da faculdade em Ubatuba" may well have been on the sand.
    if (indoors := _INDOORS.search(before)) and not (
        indoors[1] and _SEASIDE.search(text.sentence_around(index))
    ):
        return Role.INDOORS
    if is_foreign and _RANGE.search(text.sentence_before(index)):
        return Role.ASIDE
    return Role.ASIDE if _ASIDE.search(before) else Role.SCENE
