"""The first schema: the files in the folder `0001`, in name order."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    for file in sorted((Path(__file__).parents[1] / revision).glob("*.sql")):
        script = file.read_text("utf-8")
        op.get_bind().exec_driver_sql(script, execution_options={"no_parameters": True})
