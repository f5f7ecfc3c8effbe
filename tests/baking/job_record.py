"""The record of what each kind of job gave at its present version, and the rules for checking and renewing it.

The file has an entry for each kind: {"version": 1, "samples": {sample's name: {measure's name: values}}}.
"""

import json
import re
from pathlib import Path

RECORD = Path(__file__).with_name("job_record.json")
RENEW = "`scripts/test tests/baking/test_job_versions.py --renew`"


class RecordError(AssertionError):
    """A kind of job and its entry in the record do not agree."""


def read_record():
    return json.loads(RECORD.read_text("utf-8"))


def write_record(record):
    text = json.dumps(record, indent=1, sort_keys=True)
    one_list_a_line = re.sub(r"\[\n[^][]*\]", lambda found: json.dumps(json.loads(found[0])), text)
    RECORD.write_text(one_list_a_line + "\n", "utf-8")


def check_entry(kind, version, summaries, entry):
    """Raise unless the entry, which may be None, has this version and these summaries of the kind's samples."""
    if renewed_entry(kind, version, summaries, entry) != entry:
        raise RecordError(f"{kind} at version {version}, or a sample of it, is not in the record. Add it with {RENEW}.")


def renewed_entry(kind, version, summaries, entry):
    """Return the entry that the record should now have. A changed output under an unchanged version is refused."""
    if not summaries:
        raise RecordError(f"{kind} has no sample. Add one to job_samples.py, and then run {RENEW}.")
    if entry and version < entry["version"]:
        raise RecordError(f"{kind}.version is below the recorded {entry['version']}. A version may only rise.")
    # What still matches is kept as it was recorded, so that small changes cannot add up unseen.
    kept = entry["samples"] if entry and entry["version"] == version else {}
    samples = {}
    for sample, measures in summaries.items():
        if sample in kept and (changes := differences(measures, kept[sample])):
            raise RecordError(
                f"{kind} gives another result for {sample!r}, and worlds would keep the old one. Raise {kind}.version, "
                f"and then run {RENEW}. If only the sample changed, give it a new name.\n" + "\n".join(changes)
            )
        samples[sample] = kept.get(sample) or {name: measure.values for name, measure in measures.items()}
    return {"version": version, "samples": samples}


def differences(measures, recorded):
    """Return a line for each measure that is new, gone, or further from its recorded values than it may be."""
    lines = [f"{name}: is gone" for name in recorded.keys() - measures.keys()]
    for name, measure in measures.items():
        if name not in recorded:
            lines.append(f"{name}: is new")
        elif not measure.matches(recorded[name]):
            lines.append(f"{name}: was {recorded[name]}, is {measure.values}, may differ by {measure.tolerance:.2g}")
    return lines
