"""Usage: bullybench store [out=results/local] [prune=KIND,KIND]

Shows what the store under OUT holds, after removing the kinds named in prune=.
Leaderboards and their predictions are never touched. What a later run misses, it makes again.

Kinds: results, weights, shared, superseded, damaged, checkpoints, drafts, or all.
Pruning results takes their weights too. While a run uses the store, only the drafts of killed
jobs are removed, and the exit status is 1 if anything had to stay.
"""


def main(options: dict[str, str]) -> int:
    from benchmarks.engine import upkeep
    from benchmarks.engine.store import Store
    from benchmarks.errors import InputError, unknown
    from benchmarks.options import Many, Options, RunOptions, UserPath
    from benchmarks.report.terminal import Terminal

    class StoreOptions(Options):
        out: UserPath = RunOptions.model_fields["out"].default
        prune: Many[str] = ()

    parsed = StoreOptions.parse(options)
    for kind in set(parsed.prune) - {*upkeep.KINDS, "all"}:
        raise unknown("kind to prune", kind, [*upkeep.KINDS, "all"])
    if "out" in options and not parsed.out.is_dir():
        raise InputError(f"out={parsed.out} is not a folder.")
    store, terminal = Store(parsed.out / ".store"), Terminal()

    spared: list[upkeep.Item] = []
    if parsed.prune:
        kinds = upkeep.KINDS if "all" in parsed.prune else parsed.prune
        removed, spared = upkeep.prune(store, kinds)
        terminal.say(f"Removed {len(removed):,} items, {upkeep.total(removed)}.")
    if spared:
        terminal.say(
            f"Kept {len(spared):,} items, {upkeep.total(spared)}: a run is using the store."
        )

    items, lines = upkeep.inventory(store), []
    for kind, meaning in upkeep.KINDS.items():
        found = [item for item in items if item.kind == kind]
        lines.append((kind, meaning, f"{len(found):,}", upkeep.total(found)))
    terminal.table(("kind", "", "items", "size"), lines, left=2)
    terminal.say(f"{upkeep.total(items)} in {store.folder}")
    return 1 if spared else 0
