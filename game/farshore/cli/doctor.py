"""`doctor`."""

import sys
from typing import TYPE_CHECKING

import click

from farshore.cli.options import json_option
from farshore.cli.output import say, say_json

if TYPE_CHECKING:
    from farshore.doctor.records import Context, Report


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Test the graphics driver, and print a report to paste into a bug."""
    import msgspec

    from farshore.doctor.report import make_report

    report = make_report()
    if as_json:
        say_json(msgspec.to_builtins(report))
    else:
        _say_report(report)
    sys.exit(0 if report.ok else 1)


def _say_report(report: "Report") -> None:
    say(f"Farshore {report.farshore}{' (standalone)' * report.standalone}, Python {report.python}")
    say(f"{report.system}, {report.cores} cores, {report.memory_gb:g} GB, display: {report.display}")
    for context in report.contexts:
        say(f"OpenGL for {context.use}")
        _say_context(context)
    say("No problem was found." if report.ok else "Farshore cannot draw properly here.")


def _say_context(context: "Context") -> None:
    if driver := context.driver:
        say(f"  Renderer: {driver.renderer}, by {driver.vendor}{', in software' * driver.software}")
        say(f"  Versions: OpenGL {driver.opengl}, GLSL {driver.glsl}, Panda3D {driver.panda3d}")
        say(f"  Largest texture: {driver.largest_texture:,} pixels a side")
    if context.shaders_tried is not None:
        say(f"  Shaders: {context.shaders_tried - len(context.shaders_failed)} of {context.shaders_tried} compile")
    if scene := context.scene:
        width, height = scene.size
        verdict = "right" if scene.right else "wrong"
        say(f"  Known scene: {verdict}, {scene.frame_ms:g} ms a frame at {width} x {height}")
    for problem in context.problems:
        first, *rest = problem.splitlines()
        say(f"  Problem: {first}")
        for line in rest:
            say(f"    {line}")
