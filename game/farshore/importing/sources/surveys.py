"""Surveys as sources: the JSON files of heights that the survey script collects in a grid's regions."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from farshore.formats.heights.survey import Survey, read_surveys
from farshore.formats.text import read_text
from farshore.importing.cutting import cutter
from farshore.importing.kinds import FileSource, FoundFile, Request, SourceKind
from farshore.importing.source import GRID, Contents, ImportOptions, Source, SourceRegion, fingerprint_of
from farshore.world.cells import CELL, Block


class Surveys(SourceKind):
    """Each file is a source of the regions that it names, at the places that it states."""

    reads = ".json"

    def takes_file(self, name: str, named: bool) -> bool:
        return name.lower().endswith(".json")

    def sources(self, files: Sequence[FoundFile], request: Request) -> Iterator[FileSource]:
        for file in files:
            source = request.attempt(file, partial(_survey_source, file.path, request.options))
            if source:
                yield FileSource(file.path, source)


def _survey_source(path: Path, options: ImportOptions) -> Source:
    latest = {survey.cell: survey for survey in read_surveys(read_text(path))}
    surveys = list(latest.values())
    return Source(
        origin=str(path),
        regions=[SourceRegion(survey.name, Block(*survey.cell, *survey.cells)) for survey in surveys],
        open=lambda _: [_contents(survey) for survey in surveys],
        frame=GRID,
        rules="sl" if all(survey.second_life for survey in surveys) else None,
        fingerprint=fingerprint_of([path], options),
    )


def _contents(survey: Survey) -> Contents:
    """Return a survey's heights at a metre apart. Its first and last samples lie on the region's edges."""
    sample_rows, sample_cols = survey.heights.shape
    cols, rows = survey.cells
    stride_x = (sample_cols - 1) / (cols * CELL)
    stride_y = (sample_rows - 1) / (rows * CELL)
    return Contents(cutter(survey.heights, stride_x, stride_y, wrap=False), survey.water)
