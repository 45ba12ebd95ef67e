"""A phrase in its sentence: what it is about, and whether it reports anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeVar

from physalia_etl.enrich.dates.calendar import WEEKDAYS
from physalia_etl.tabular.quantities import QUANTITY, plain
from physalia_etl.taxon import COMMON_NAMES as PHYSALIA
from physalia_etl.taxon import JELLYFISH_NAMES as JELLYFISH

T = TypeVar("T")

# A phrase is read with this many characters on each side, so time grows in step with the caption.
REACH = 160

PEOPLE = (
    r"pessoas?|banhistas?|criancas?|turistas?|surfistas?|adult[oa]s?|menin[oa]s?|jovens|jovem"
    r"|homens|homem|mulher(?:es)?|adolescentes?|nadador(?:es)?|veranistas?|atletas?|alun[oa]s"
    r"|amig[oa]s|people|persons?|swimmers?|bathers?|surfers?|kids?|child(?:ren)?|tourists?"
    r"|beachgoers?|personas?|banistas?|nin[oa]s"
)
_OTHER_THINGS = (
    r"tartarugas?|baleias?|golfinhos?|pingu[ie]\w+|peixes?|tubar\w+|arraias?|siris?|caranguejos?"
    r"|conchas?|ouricos?|drag(?:ao|oes|ons?)|velell?as?|porpitas?|barcos?|navios?|tentacul\w+"
    r"|tentacles?|turtles?|whales?|dolphins?|fish|boats?|tortugas?|ballenas?|lixo|garrafas?"
)
NAMES_PHYSALIA = re.compile(rf"\b(?:{PHYSALIA})\b")
# People tag a man-of-war with #aguaviva or #peixes too, so such a tag changes no subject.
_SUBJECT = re.compile(
    rf"\b(?:(?P<physalia>{PHYSALIA})|(?<!#)(?:{JELLYFISH}|{PEOPLE}|{_OTHER_THINGS}))\b"
)

# What is said of the species, what may happen and what to do is no report.
_LESSON_BEFORE = re.compile(
    r"\b(?:se (?:voce |vc |tu |alguem |por acaso )?(?:\w+(?:ar|er|ir|rem)|for"
    r"|ve|viu)|caso (?!de)\w+"
    r"|em caso de|(?:ao|quando|sempre que) (?:voce )?(?:ver|vir|encontrar|avistar|tocar|ser|pisar)"
    r"|(?:quando|sempre que) (?:aparecem?|surgem?|ha|tem|houver)"
    r"|sabia|(?:como|saiba|aprenda a) (?:\w+ )?(?:identificar|reconhecer|tratar|agir|evitar)"
    r"|o que fazer|podem?(?! (?:se )?ver)|poder(?:a|ao|ia)|costumam?"
    r"|chegam? a (?:ter|formar|reunir)|formam|vivem|reunem?"
    r"|(?:formad|compost|constituid)[ao]s? (?:por|de)|colonia (?:de|com)|cada|causam|provocam"
    r"|evit(?:e|em|ar)(?! o (?:banho|mar))|previs\w+|imagin[ae]\w*|sonhei|queria|quero|risco de"
    r"|if (?:you|someone|stung)|when you|did you know|how to|what to do|can|could|may|each|cause"
    r"|made (?:up )?of|colony of|si (?:ves|te|encuentras|usted)|pueden?|suelen?|que hacer)\b"
)
_LESSON_AFTER = re.compile(
    r"(?:[\w'-]+ ){0,3}(?:podem?|costumam?|devem chegar|can|may|could|pueden?|suelen?)\b"
    r"|[^,]*\b(?:por ano|todos os anos|todo (?:ano|verao)|anualmente|(?:a|per|each|every) year"
    r"|al ano|cada ano|no mundo|worldwide)\b"
)
_NOT_NOW = re.compile(
    r"\b(?:ontem|anteontem|passad[oa]|atras|(?:em|de|in|en) (?:19|20)\d\d|outra vez que"
    r"|ultima vez|(?<!hoje )(?<!hj )ja (?:vi|cheguei|teve)|yesterday|last \w+|ago|ayer|pasad[oa]"
    r"|(?:na|nesta|nessa|desde o inicio d[ao]) temporada|no (?:ano|verao)|this season)\b"
)
_NOW = re.compile(
    r"\b(?:hoje|hj|agora|des[st]a vez|n?es[st]e ano|today|now|this (?:morning|year)|hoy|ahora)\b"
)
_NEGATION = re.compile(
    r"\b(?:nao|nunca|nem|ninguem|nenhuma?|sem|jamais|quase|never|not|nobody|no one|almost|without"
    r"|\w+n't|nadie|sin|casi)\b(?: [\w'-]+){0,3} ?$"
)
# As in "5 (cinco)", and in "águas-vivas do tipo caravela".
_REPEATED = re.compile(r"(?<=\d) \([a-z ]{2,30}\)(?= (?:caravel|exemplar|individuo))")
_ALIAS = re.compile(
    rf" (?:{JELLYFISH})(?:(?: (?!e |ou )[a-z]+){{0,2}} \((?:{PHYSALIA})\)"
    rf"| (?:do tipo|da especie) (?:{PHYSALIA}))"
)
_WEEKDAY_AND_NUMBER = re.compile(rf"\b(({'|'.join(WEEKDAYS)})(?:[- ]?feira)?),? (\d\d?)(?= [a-z])")
_SENTENCE_END = re.compile(r"[!?\n|]|(?<!\baprox)(?<!\bind)\.(?!\d)")
_CLAUSE_END = re.compile(r"[;()]|,(?!\d)| [-/] | (?:mas|porem|but|pero) | (?=e hoje\b)")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A match in a caption, with the rest of its sentence on each side."""

    match: re.Match[str]
    before: str
    after: str

    @property
    def clause_before(self) -> str:
        return _CLAUSE_END.split(self.before)[-1]

    @property
    def clause_after(self) -> str:
        return _CLAUSE_END.split(self.after)[0]

    @property
    def clause(self) -> str:
        return self.clause_before + self.match[0] + self.clause_after

    @property
    def is_lesson(self) -> bool:
        return bool(
            _LESSON_BEFORE.search(self.clause_before) or _LESSON_AFTER.match(self.after.lstrip())
        )

    @property
    def is_negated(self) -> bool:
        return _NEGATION.search(self.clause_before) is not None

    @property
    def is_of_another_day(self) -> bool:
        """Whether the last time that its sentence names, up to its clause's end, is not today."""
        upto = self.before + self.match[0] + self.clause_after
        then = [found.end() for found in _NOT_NOW.finditer(upto)]
        is_compared = re.search(
            r"\b(?:que|desde|como|than|since) \w+$", upto[: max(then, default=0)]
        )
        return bool(then) and not is_compared and not _NOW.search(upto, then[-1])

    @property
    def is_about_physalia(self) -> bool:
        """For a phrase with no noun: whether nothing else was named more lately than the animal."""
        text, start = self.match.string, self.match.start()
        earlier = list(_SUBJECT.finditer(text, max(0, start - REACH), start))
        nearest = earlier[-1] if earlier else _SUBJECT.search(text, start, start + REACH)
        is_later_person = not earlier and nearest and re.fullmatch(PEOPLE, nearest[0])
        return nearest is None or bool(nearest["physalia"] or is_later_person)


def prepare(caption: str) -> str:
    """Plain text without links and handles. An emoji parts two clauses, as a comma does."""
    text = re.sub(r"https?://\S+|@[\w.]+", ",", plain(caption))
    text = _REPEATED.sub("", re.sub(r"(?<=\d)(?=caravel)", " ", text))
    text = _ALIAS.sub(" caravelas", re.sub(r"\bn(?=uma (?:\w+ )?caravel)", "em ", text))
    return re.sub(r"[\u2190-\u2263\u2266-\U0010ffff]+", ",", re.sub(r"[*_\"“”«»¡¿]", "", text))


def without_day_numbers(text: str, posted_on: date) -> str:
    """In "sábado 12 caravelas" the number is the day, if the post's last Saturday was the 12th."""
    week = (posted_on - timedelta(back) for back in range(8))
    days = {(day.weekday(), day.day) for day in week}

    def replaced(match: re.Match[str]) -> str:
        quantity = QUANTITY.match(text, match.start(3))
        goes_on = quantity and quantity.end() > match.end()  # As in "12 a 15" and "12 mil".
        is_day = (WEEKDAYS[match[2]], int(match[3])) in days and not goes_on
        return match[1] + "," if is_day else match[0]

    return _WEEKDAY_AND_NUMBER.sub(replaced, text)


def find(pattern: re.Pattern[str], text: str) -> Iterator[Phrase]:
    for match in pattern.finditer(text):
        start, end = match.span()
        before = _SENTENCE_END.split(text[max(0, start - REACH) : start])[-1]
        yield Phrase(match, before, _SENTENCE_END.split(text[end : end + REACH])[0])


def of_the_day(found: Sequence[tuple[Phrase, T]]) -> list[tuple[Phrase, T]]:
    """Leave out what a caption says of another day, unless that day is all it tells of."""
    current = [one for one in found if not one[0].is_of_another_day]
    return current if current or not found or _NOW.search(found[0][0].match.string) else list(found)
