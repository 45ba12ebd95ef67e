"""What release 0.3.1 stores."""

from alembic import op

from physalia_etl.store.db.schema import run_scripts
from physalia_etl.store.posts import earlier_digests

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    run_scripts(op.get_bind(), revision)
    earlier_digests.fill_in(op.get_bind())
