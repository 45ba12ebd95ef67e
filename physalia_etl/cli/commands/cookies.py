import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from physalia_etl.errors import UserError

app = typer.Typer(name="cookies", help="The Instagram login that collection uses.")


# Extra arguments are refused below, since the usual message would repeat a pasted header.
@app.command("import", context_settings={"allow_extra_args": True})
def import_cookies(
    context: typer.Context,
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A cookies.txt or a JSON export; - reads standard input."
        ),
    ],
) -> None:
    """Keep your browser's Instagram cookies in a private file. A stopped collection resumes.

    Standard input may also hold a request's Cookie header. Instagram's terms forbid automated
    collection without its permission: read docs/collecting.md first.

    Example: physalia-etl cookies import ~/Downloads/cookies.txt
    """
    from physalia_etl.pipeline.instagram_access import use_cookies
    from physalia_etl.settings import load_settings
    from physalia_etl.sources.cookies import MAX_EXPORT_BYTES, cookie_file, parse_cookies

    if context.args:
        raise UserError("Give one file, or - and paste the Cookie header.")
    if file == "-" and sys.stdin.isatty():
        typer.echo("Paste the Cookie header, then press Enter and Ctrl-D.", err=True)
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as export:
            cookies = parse_cookies(export.read(MAX_EXPORT_BYTES + 1))
    except OSError as error:
        # The argument is not repeated, since it may be the cookies themselves.
        raise UserError(
            f"Cannot read that file: {error.strerror}. Give an export's path, or - and paste."
        ) from None
    settings = load_settings()
    use_cookies(settings, cookies)
    typer.echo(f"Kept {len(cookies.values)} Instagram cookies in {cookie_file(settings.home)}.")
    typer.echo("The next run uses them, and shows whether Instagram accepts them.")
    if Path(file).is_file():
        typer.echo("Delete the export: whoever reads it can use your account.")


@app.command()
def remove() -> None:
    """Delete the kept cookies, which turns Instagram collection off."""
    from physalia_etl.settings import load_settings
    from physalia_etl.sources.cookies import cookie_file

    cookie_file(load_settings().home).unlink(missing_ok=True)
    typer.echo("No cookies are kept, so runs skip Instagram.")
