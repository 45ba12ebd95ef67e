import typer

app = typer.Typer()

FAULTS_SHOWN = 10


@app.command()
def status() -> None:
    """Count the posts by outcome, and show what waits or failed."""
    from physalia_etl.cli.display import out, plain, print_table
    from physalia_etl.pipeline.maintenance import outlook
    from physalia_etl.store import bundles, queue, results, summary, unreadable
    from physalia_etl.store.database import open_store

    store = open_store()
    with store.engine.connect() as connection:
        out.print(f"Data home: {store.settings.home}", soft_wrap=True)
        out.print(f"Bundle: {bundles.active(connection, store.settings).id}\n")
        if counts := summary.outcome_counts(connection):
            rows = [(*key, count) for key, count in counts.items()]
            print_table(("Outcome", "Reason", "Posts"), [*rows, ("all", "", sum(counts.values()))])
            if prunable := outlook(store):
                out.print(f"\n{prunable}")
        else:
            out.print("No posts yet. Import some with: physalia-etl run FOLDER")
        if waiting := [f"{stage} {n:,}" for stage, n in queue.backlog(connection).items() if n]:
            out.print(f"\nWaiting for the next run: {', '.join(waiting)}")
        if blind := len(results.lacking_second_look(connection)):
            out.print(f"\n{blind:,} posts will be scored again when the second-look model arrives.")
        if failures := summary.failures(connection, FAULTS_SHOWN):
            out.print("\nPosts set aside; each run retries those that did not kill a run:")
            for failure in failures:
                out.print(plain(f"  {failure.source_id}, in {failure.stage}: {failure.error}"))
        total, faults = unreadable.latest(connection, FAULTS_SHOWN)
        if total:
            out.print(f"\n{total:,} unreadable (table `unreadable_record`); mend and import again:")
            for fault in faults:
                out.print(plain(f"  {fault.where}: {fault.cause}"), soft_wrap=True)
