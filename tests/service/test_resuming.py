"""A computer that goes off in the middle of a night, with a real scheduler."""

# ruff: noqa: F811
from datetime import datetime

import psutil
import pytest
from sqlalchemy import text

from physalia_etl.zone import BRASILIA
from tests.dags.running import airflow  # noqa: F401
from tests.driving import rows
from tests.faults.runs import kill
from tests.service.inbox import COUNTS
from tests.service.receiver import alerts  # noqa: F401
from tests.service.serving import Api, free_ports, service, wait_for
from tests.tabular.saving import save_csv

pytestmark = pytest.mark.slow

BLOCKED = "SELECT pid FROM pg_locks WHERE relation = 'occurrence'::regclass AND NOT granted"
TIMES = """
    SELECT table_name, string_agg(format('%1$I = %1$I - interval ''5 days''', column_name), ', ')
    FROM information_schema.columns
    WHERE table_name IN ('dag_run', 'task_instance', 'job') AND data_type LIKE 'timestamp%'
    GROUP BY 1"""


def test_a_run_goes_on_when_the_service_starts_again_days_later(
    home, store, airflow, alerts, monkeypatch
):
    for name, port in zip(("AIRFLOW", "REVIEW"), free_ports(2), strict=True):
        monkeypatch.setenv(f"PHYSALIA_{name}_PORT", str(port))
    counted = [f"{datetime.now(BRASILIA):%d/%m/%Y}", "Caiobá", "Matinhos", "PR", 150, 4]
    save_csv(home / "inbox" / "counts.csv", [COUNTS, counted])

    with service() as launcher, Api() as api, store.engine.begin() as gate:
        gate.execute(text("LOCK TABLE occurrence IN SHARE MODE"))
        run_id = api.trigger("physalia_nightly")
        wait_for(lambda: rows(store, BLOCKED), "a task to be about to store its record")
        first = psutil.Process(launcher.pid)
        kill([first, *first.children(recursive=True)])
    assert "running" in airflow.last_run("physalia_nightly").states.values()
    for table, earlier in rows(airflow, TIMES):
        rows(airflow, f"UPDATE {table} SET {earlier}")

    with service(), Api() as api:
        run = api.finished_runs("physalia_nightly", 1)[0]

    assert (run["dag_run_id"], run["state"]) == (run_id, "success")
    assert "1 new post, 1 new record" in run["note"]
    assert rows(store, "SELECT municipality FROM occurrence") == [("Matinhos",)]
    assert ["Matinhos" in title for title, _ in alerts] == [True]
