"""The warning's words: a few lines of Portuguese, for a phone."""

from collections.abc import Iterator, Sequence
from datetime import date

from babel.lists import format_list

from physalia_etl.events import Beach
from physalia_etl.reports.recent.strandings import Stranding
from physalia_etl.sting_totals import StingReport, physalia_stings, total_stings
from physalia_etl.store.events.recent import EventTotal
from physalia_etl.words.catalogue import Words
from physalia_etl.words.phrases import Language

TOWNS_IN_TITLE, TOWNS_NAMED, BEACHES_NAMED = 3, 6, 3

_WORDS = Words(Language.PT)


def counted(count: int, forms: str) -> str:
    """Such as "1.200 registros", from the forms "registro|registros"."""
    return f"{_WORDS.number(count)} {forms.split('|')[0 if count == 1 else -1]}"


def listed(names: Sequence[str], most: int) -> str:
    others = [f"mais {len(names) - most}"] if len(names) > most else []
    return format_list([*names[:most], *others], locale=_WORDS.locale)


def title(stranding: Stranding, is_update: bool) -> str:
    towns = list(dict.fromkeys(beach.municipality for beach in stranding.beaches))
    states = ", ".join(dict.fromkeys(beach.state for beach in stranding.beaches))
    what = "Caravelas-portuguesas" if stranding.event else "Queimaduras na praia"
    return f"{'Atualização. ' * is_update}{what}: {listed(towns, TOWNS_IN_TITLE)} ({states})"


def body(stranding: Stranding, today: date) -> str:
    _, first, last, _ = stranding.subject
    last = min(last, today)
    latest = f" Último relato: {last:%d/%m}." if last > first else ""
    lines = [*_places(stranding.beaches), f"Desde {first:%d/%m/%Y}.{latest}"]
    if stranding.event:
        lines += _records(stranding.event)
    if stranding.sting_reports:
        lines.append(_stings(stranding.sting_reports))
    if not stranding.event:
        lines.append("Nenhum registro de caravela por perto, até agora.")
    return "\n".join(lines)


def _places(beaches: Sequence[Beach]) -> Iterator[str]:
    towns: dict[str, list[str]] = {}
    for beach in beaches:
        names = towns.setdefault(f"{beach.municipality} ({beach.state})", [])
        names += [beach.locality] if beach.locality else []
    for town, names in list(towns.items())[:TOWNS_NAMED]:
        yield f"• {town}: {listed(names, BEACHES_NAMED)}" if names else f"• {town}"
    if len(towns) > TOWNS_NAMED:
        yield f"• e mais {counted(len(towns) - TOWNS_NAMED, 'município|municípios')}"


def _records(event: EventTotal) -> Iterator[str]:
    records = counted(event.records, "registro|registros")
    people = counted(event.observers, "observador|observadores")
    yield f"{records}." if event.anonymous_records == event.records else f"{records}, de {people}."
    if event.largest_count:
        is_confirmed = event.largest_validated_count == event.largest_count
        animals = counted(event.largest_count, "caravela|caravelas")
        yield f"Maior contagem: pelo menos {animals}{'' if is_confirmed else ' (não confirmada)'}."
    confirmed = f"Confirmados por uma pessoa: {_WORDS.number(event.validated)} de {records}."
    others = "Os outros vêm" if event.validated else "Tudo vem"
    yield confirmed + f" {others} da identificação automática." * (event.validated < event.records)


def _stings(reports: Sequence[StingReport]) -> str:
    stings, named = total_stings(reports), physalia_stings(reports)
    cause = {0: "por caravela ou outra água-viva", stings: "por caravela"}.get(named)
    cause = cause or f"pelo menos {_WORDS.number(named)} por caravela"
    return f"{counted(stings, 'queimadura relatada|queimaduras relatadas')}, {cause}."
