"""How many animals, stings and surveys a period has."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, text

from physalia_etl.sting_totals import physalia_stings, total_stings
from physalia_etl.store.events import stings
from physalia_etl.store.reports.occurrences import Selection, Verification


class FieldTotals(NamedTuple):
    """`animals` is a lower bound, from the `counted_records` that state a number."""

    animals: int
    counted_records: int
    stings: int
    physalia_stings: int
    surveys: int
    empty_surveys: int


def field_totals(connection: Connection, selection: Selection) -> FieldTotals:
    """Two people can count the same animals, so a beach has its largest count of each day.

    A record that names no beach may be of all of its municipality's.
    """
    is_machine_only = selection.verification == Verification.MACHINE
    reports = "false" if is_machine_only else replace(selection, verification=None).condition
    query = f"""
        WITH beach AS (
            SELECT ibge_code, event_date, locality, max(count_min) AS animals, count(*) AS records
            FROM occurrence WHERE count_min IS NOT NULL AND {selection.condition} GROUP BY 1, 2, 3
        ), town AS (
            SELECT greatest(max(animals), sum(animals) FILTER (WHERE locality IS NOT NULL))
                AS animals, sum(records) AS records
            FROM beach GROUP BY ibge_code, event_date)
        SELECT * FROM (SELECT sum(animals), sum(records) FROM town) AS animals,
            (SELECT count(*), count(*) FILTER (WHERE is_empty)
                FROM survey WHERE {reports}) AS surveys"""
    totals = connection.execute(text(query), selection.values).one()
    animals, records, surveys, empty = (int(total or 0) for total in totals)
    stung = stings.read(connection, reports, selection.values)
    return FieldTotals(
        animals, records, total_stings(stung), physalia_stings(stung), surveys, empty
    )
