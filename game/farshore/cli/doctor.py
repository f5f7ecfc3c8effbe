"""The `doctor` command, and the wording of its report."""

import sys
from typing import TYPE_CHECKING

import click

from farshore.cli.options import json_option
from farshore.cli.output import say, say_json

if TYPE_CHECKING:
    from farshore.doctor.records import ContextReport, Driver, MachineReport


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


def _say_report(report: "MachineReport") -> None:
    standalone = " (standalone)" if report.standalone else ""
    say(f"Farshore {report.farshore}{standalone}, Python {report.python}")
    say(f"{report.system}, {report.cores} cores, {report.memory_gb:g} GB, display: {report.display}")
    for context in report.contexts:
        say(f"OpenGL for {context.use}")
        _say_context(context)
    say("No problem was found." if report.ok else "Farshore cannot draw properly here.")


def _say_context(context: "ContextReport") -> None:
    if context.driver:
        _say_driver(context.driver)
    if context.shaders_tried is not None:
        compiled = context.shaders_tried - len(context.shaders_failed)
        say(f"  Shaders: {compiled} of {context.shaders_tried} compile")
    if context.scene:
        width, height = context.scene.size
        verdict = "right" if context.scene.right else "wrong"
        say(f"  Known scene: {verdict}, {context.scene.frame_ms:g} ms a frame at {width} x {height}")
    for problem in context.problems:
        first, *rest = problem.splitlines()
        say(f"  Problem: {first}")
        for line in rest:
            say(f"    {line}")


def _say_driver(driver: "Driver") -> None:
    software = ", in software" if driver.software else ""
    say(f"  Renderer: {driver.renderer}, by {driver.vendor}{software}")
    say(f"  Versions: OpenGL {driver.opengl}, GLSL {driver.glsl}, Panda3D {driver.panda3d}")
    say(f"  Largest texture: {driver.largest_texture:,} pixels a side")
