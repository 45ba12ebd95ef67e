from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def doctor(
    alert: Annotated[
        bool, typer.Option("--alert", help="Also send a test message to the alert address.")
    ] = False,
) -> None:
    """Check the installation, and say what to do.

    It checks the database, models, disk, cookies and last good night, and exits with 1 if a
    check fails.
    """
    from physalia_etl.cli.display import print_table
    from physalia_etl.service.doctor import Level, examine
    from physalia_etl.settings import load_settings

    findings = list(examine(load_settings(), send_alert=alert))
    print_table(("", "", ""), [(one.level, one.subject, one.message) for one in findings])
    if any(finding.level == Level.FAILED for finding in findings):
        raise typer.Exit(1)
