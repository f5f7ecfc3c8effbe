"""What an import read, assumed and left out, in a few lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from farshore.common.wording import counted, listed
from farshore.importing.changes import Change
from farshore.importing.importer import ImportReport
from farshore.importing.source import Gives, Source
from farshore.world.cells import Block
from farshore.world.summary import groups_of
from farshore.world.world import World

_MAX_DESCRIBED = 30  # sources; any more are only counted, except in a dry run


def summary(report: ImportReport, notes: Sequence[str], dry_run: bool = False) -> Iterator[str]:
    """Yield the lines of an import's summary. `notes` are those on finding its sources."""
    changes_of: dict[Source, list[Change]] = defaultdict(list)
    for change in report.changes:
        changes_of[change.source].append(change)
    changed = [source for source, changes in changes_of.items() if not _are_unchanged(changes)]
    unchanged = [source for source, changes in changes_of.items() if _are_unchanged(changes)]
    described = changed if dry_run else changed[:_MAX_DESCRIBED]
    only_counted = changed[len(described) :]

    for source in described:
        yield f"{'Would import' if dry_run else 'Imported'} {source.origin}: {_what(changes_of[source])}."
        for note in dict.fromkeys(source.notes):
            yield f"  {_sentence(note)}"
    if only_counted:
        yield f"Imported {counted(len(only_counted), 'more source')}."
    yield from _merged_notes(unchanged + only_counted)

    skipped = [source.origin for source in unchanged if source.gives is not Gives.PLACES]
    if skipped:
        yield f"Skipped {counted(len(skipped), 'unchanged source')}: {listed(skipped)}."
    yield from _lost_regions(report, dry_run)
    for note in (*report.notes, *notes):
        yield _sentence(note)


def groups_note(world: World) -> str | None:
    """Return a line on the regions that cannot be seen from the world's largest group, if there are any."""
    others = groups_of(world)[1:]
    if not others:
        return None
    regions = counted(sum(group.regions for group in others), "region")
    return (
        f"One sees only one's own group, so from the largest, {regions} in {counted(len(others), 'other group')} "
        "cannot be seen. G or --all-groups shows them, and `farshore group join` joins them."
    )


def _are_unchanged(changes: Sequence[Change]) -> bool:
    return all(change.action == "unchanged" for change in changes)


def _what(changes: Sequence[Change]) -> str:
    """Return which regions one source gave, and where they lie."""
    first = changes[0]
    source = first.source
    if len(changes) == 1:
        what = f"{first.action} region {first.name!r}"
    else:
        what = counted(len(changes), "map tile" if source.gives is Gives.PICTURES else "region")
        actions = Counter(change.action for change in changes)
        if set(actions) != {"new"}:
            what += " (" + ", ".join(f"{number:,} {action}" for action, number in actions.items()) + ")"
    block = Block.union(change.block for change in changes)
    spacing = f", {source.spacing:g} m a sample" if source.spacing != 1 else ""
    assumed = ", an assumed place" if source.named and first.assumed_place else ""
    return f"{what}, {block.cols} x {block.rows} cells from {block.col},{block.row}{assumed}{spacing}"


def _merged_notes(sources: Sequence[Source]) -> Iterator[str]:
    """Yield each note of these sources once, after all that share it. Mere counts of objects are left out."""
    origins = defaultdict(list)
    for source in sources:
        for note in dict.fromkeys(source.notes):
            origins[note].append(source.origin)
    for note, own_origins in origins.items():
        if not note.startswith("it has"):
            yield f"{listed(own_origins)}: {note}."


def _lost_regions(report: ImportReport, dry_run: bool) -> Iterator[str]:
    displaced = [name for change in report.changes for name in change.displaced]
    if displaced:
        yield f"{counted(len(displaced), 'region')} {'would give' if dry_run else 'gave'} way: {listed(displaced)}."
    if report.retired:
        yield (
            f"{'Would retire' if dry_run else 'Retired'} {counted(len(report.retired), 'region')} that the layout no "
            f"longer lists: {listed(report.retired)}. A retired region is hidden until it is listed again, and kept "
            "until `farshore region remove`."
        )


def _sentence(note: str) -> str:
    return f"{note[0].upper()}{note[1:]}."
