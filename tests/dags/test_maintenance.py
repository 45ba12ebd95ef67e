# ruff: noqa: F811
import os

from scripts.sample import CASCAIS, write_post
from tests.dags.running import airflow  # noqa: F401
from tests.driving import outcomes, rows
from tests.publish.posts import judge, photo_files


def test_a_week_backs_up_applies_retention_and_prunes_logs(home, store, airflow, tmp_path):
    (home / "config.toml").write_text("retention_days = 30")
    write_post(tmp_path, "Abroad", "Caravelas de volta", tag=CASCAIS)
    judge(store, tmp_path)
    rows(store, "UPDATE post SET imported_at = now() - interval '31 days'")
    old_log = home / "airflow" / "logs" / "old.log"
    old_log.parent.mkdir(parents=True, exist_ok=True)
    old_log.touch()
    os.utime(old_log, (0, 0))

    run = airflow.run("physalia_maintenance")

    assert run.state == "success", run.output
    assert len(list(home.glob("backups/physalia-*.zip"))) == 1
    assert "1 posts, 1 photos" in run.output
    assert (outcomes(store), photo_files(store)) == ({"Abroad": "rejected foreign"}, set())
    assert not old_log.exists()
