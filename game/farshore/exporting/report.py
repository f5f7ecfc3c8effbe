"""What the user is told after an export."""

from pathlib import Path

from farshore.common.wording import counted
from farshore.exporting.face_materials import MASK_CUTOFF
from farshore.exporting.folder import ExportFolder
from farshore.exporting.manifest import MANIFEST


def describe_export(export_folder: ExportFolder, place: Path, budget: float | None = None) -> list[str]:
    """Return lines that say how many objects went to `place`, what they replaced, and their land impact if known."""
    lines = [f"Exported {counted(len(export_folder.objects), 'object')} to {place}; {MANIFEST} lists them."]
    if export_folder.removed_count:
        removed = counted(export_folder.removed_count, "file")
        lines.append(f"Removed {removed} of an earlier export, which these replace.")
    impacts = [entry.land_impact for entry in export_folder.objects if entry.land_impact is not None]
    if impacts:
        lines += _describe_land_impact(impacts, budget)
    return lines


def describe_masks(export_folder: ExportFolder) -> list[str]:
    """Return the step that is left to the user if any object has cutouts, since an uploader would blend them."""
    masked = sum(bool(entry.masked_faces) for entry in export_folder.objects)
    if not masked:
        return []
    return [
        f"Cutouts are on {counted(masked, 'object')}. After the upload, set the masked_faces that {MANIFEST} lists "
        f"to Alpha masking, with a cutoff of {MASK_CUTOFF}."
    ]


def _describe_land_impact(impacts: list[float], budget: float | None) -> list[str]:
    spread = f", from {min(impacts):g} to {max(impacts):g} each" if min(impacts) < max(impacts) else ""
    lines = [f"Estimated land impact: {round(sum(impacts), 1):,g} in all{spread}."]
    over_budget = sum(impact > budget for impact in impacts) if budget else 0
    if over_budget:
        objects = counted(over_budget, "object")
        lines.append(f"Over the budget even at their coarsest: {objects}. A smaller --size helps.")
    return lines
