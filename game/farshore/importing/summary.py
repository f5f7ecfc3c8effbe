"""What an import read, assumed and left out, in a few lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from farshore.common.wording import counted, listed
from farshore.importing.changes import Change
from farshore.importing.importer import ImportReport
from farshore.importing.source import Gives
from farshore.world.cells import Block
from farshore.world.summary import groups_of
from farshore.world.world import World

_DESCRIBED = 30  # sources; any more are only counted


def summary(report: ImportReport, notes: Sequence[str], dry_run: bool = False) -> Iterator[str]:
    by_source: dict[int, list[Change]] = defaultdict(list)
    for change in report.changes:
        by_source[id(change.source)].append(change)
    idle = [own for own in by_source.values() if all(change.action == "unchanged" for change in own)]
    busy = [own for own in by_source.values() if any(change.action != "unchanged" for change in own)]
    for own in busy if dry_run else busy[:_DESCRIBED]:
        yield f"{'Would import' if dry_run else 'Imported'} {own[0].source.origin}: {_what(own)}."
        yield from (f"  {_sentence(note)}" for note in dict.fromkeys(own[0].source.notes))
    unseen = idle + ([] if dry_run else busy[_DESCRIBED:])
    if len(unseen) > len(idle):
        yield f"Imported {counted(len(unseen) - len(idle), 'more source')}."
    origins = defaultdict(list)
    for own in unseen:
        for note in dict.fromkeys(own[0].source.notes):
            origins[note].append(own[0].source.origin)
    yield from (f"{listed(sources)}: {note}." for note, sources in origins.items() if not note.startswith("it has"))
    if skipped := [own[0].source.origin for own in idle if own[0].source.gives is not Gives.PLACES]:
        yield f"Skipped {counted(len(skipped), 'unchanged source')}: {listed(skipped)}."
    if lost := [name for change in report.changes for name in change.displaced]:
        yield f"{counted(len(lost), 'region')} {'would give' if dry_run else 'gave'} way: {listed(lost)}."
    if report.retired:
        yield (
            f"{'Would retire' if dry_run else 'Retired'} {counted(len(report.retired), 'region')} that the layout no "
            f"longer lists: {listed(report.retired)}. A retired region is hidden until it is listed again, and kept "
            "until `farshore region remove`."
        )
    yield from map(_sentence, (*report.notes, *notes))


def groups_note(world: World) -> str | None:
    if not (others := groups_of(world)[1:]):
        return None
    return (
        f"One sees only one's own group, so from the largest, {counted(sum(g.regions for g in others), 'region')} in "
        f"{counted(len(others), 'other group')} cannot be seen. G or --all-groups shows them, and "
        "`farshore group join` joins them."
    )


def _what(changes: Sequence[Change]) -> str:
    source, first = changes[0].source, changes[0]
    block = Block.union(change.block for change in changes)
    actions = Counter(change.action for change in changes)
    if len(changes) == 1:
        what = f"{first.action} region {first.name!r}"
    else:
        what = counted(len(changes), "map tile" if source.gives is Gives.PICTURES else "region")
        if set(actions) != {"new"}:
            what += " (" + ", ".join(f"{number:,} {action}" for action, number in actions.items()) + ")"
    spacing = f", {source.spacing:g} m a sample" if source.spacing != 1 else ""
    return f"{what}, {block.cols} x {block.rows} cells from {block.col},{block.row}{spacing}"


def _sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}."
