"""`noiseloom bake`."""

import argparse
import itertools
import re
import signal
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..backends.arrays import BACKENDS
from ..imaging import ramps
from ..imaging.engines import ENGINES
from ..imaging.export import Export, Report
from ..imaging.job import Job
from ..imaging.maps import MAPS
from ..imaging.settings import DEFAULT_SIZES, PACKED_KEYS, Area, Look, Output
from ..imaging.steps import Task
from ..recipe.model import Recipe
from . import options as shared

EXAMPLES = """\
examples:
  noiseloom bake rock.json -o rock.png --size 2048 2048
  noiseloom bake rock.json -o rock.png --maps color height normal roughness
  noiseloom bake mountains -o land --engine unity --extent 4 4 --meters 500
  noiseloom bake planet -o planet.exr --domain sphere --size 4096 2048
  noiseloom bake fire -o fire.png --loop 2 --frame-count 64 --flipbook --size 256
  noiseloom bake cloud.json -o cloud.raw --period 1 1 1 --size 128 128 128"""
_SIDES = ("width", "height", "slices")
_BAR_WIDTH, _REDRAW_SECONDS = 30, 0.1


def add_commands(commands: Any) -> None:
    parser = shared.add_command(commands, "bake", run, "write a recipe's maps as image or raw files")
    parser.usage, parser.epilog = "%(prog)s RECIPE -o FILE [--size W H] [--maps MAP ...] [options]", EXAMPLES
    shared.add_recipe(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="its ending is .png, .exr, .raw or .r16")
    add("--size", type=int, nargs="+", metavar="N", help="width, height and a volume's slices (default: 1024 1024)")
    add("--maps", nargs="+", choices=MAPS, metavar="MAP", help=f"any of {', '.join(MAPS)} (default: height)")
    files, area, frames, look, share = map(
        parser.add_argument_group,
        ("files", "area", "animation", "maps", "a share of the job, for one machine of a farm"),
    )
    shared.add_parameters(files, Output, Output.parameters())
    files.add_argument("--dry-run", action="store_true", help="list the files and write nothing")
    files.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
    domains = ("plane", "sphere", "volume")  # a mesh needs Blender
    area.add_argument("--domain", metavar="NAME", help=f"{', '.join(domains)} (default: plane)")
    shared.add_parameters(area, Area, ("origin", "extent", "radius", "sampling", "tiles_x", "tiles_y", "fade"))
    area.add_argument("--period", type=float, nargs="+", metavar=("X Y", "Z"), help="make the recipe tile over this")
    frames.add_argument("--loop", type=float, metavar="X", help="make the recipe repeat after this time")
    frames.add_argument("--time", type=_time, default=0.0, metavar="X", help="the first frame's time (default: 0)")
    shared.add_parameters(frames, Area, ("frame_count", "duration", "flipbook", "columns"))
    shared.add_parameters(look, Look, Look.parameters())
    look.add_argument("--pack-recipes", nargs=4, metavar=tuple("RGBA"), help="pack the heights of four recipes")
    look.add_argument("--ramp", nargs="+", metavar="STOP", help="sRGB colors over the range: 0=1a2b3c 0.6=ffffff")
    share.add_argument("--frames", type=_numbers, metavar="LIST", help="frame numbers from 0, such as 0-15,32")
    share.add_argument("--tiles", type=_numbers, metavar="LIST", help="tile numbers from 0, row by row")
    share.add_argument("--backend", choices=BACKENDS, help="what computes the noise (default: the fastest)")
    share.add_argument("--threads", type=int, metavar="N", help="threads for the native back end (default: all cores)")


def _time(text: str) -> float:
    if not abs(time := float(text)) <= 1e9:
        raise argparse.ArgumentTypeError(f"must be from -1e9 to 1e9, not {text}")
    return time


def _numbers(text: str) -> Iterable[int]:
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", part)
        if not match or not (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise argparse.ArgumentTypeError(f"must be numbers and rising ranges such as 0-15,32, not {text!r}")
        spans.append(span)
    return itertools.chain(*spans)


def _implied(options: argparse.Namespace, output: Output) -> dict[str, Any]:
    """Settings that follow from others, unless they are given too."""
    sides = options.size or []
    domain = (options.domain or ("volume" if len(sides) == 3 else "plane")).lower()
    if len(sides) > 2 + (domain == "volume"):
        raise ValueError(f"--size takes a width, a height and, for a volume, its slices, not {len(sides)} numbers")
    implied: dict[str, Any] = {"domain": domain, **dict(zip(_SIDES, DEFAULT_SIZES.get(domain, ()), strict=False))}
    if engine := ENGINES.get(output.engine):
        implied |= engine.settings(Area().width)
    if len(sides) == 1:
        sides = [sides[0], max(sides[0] // 2, 1)] if domain == "sphere" else sides * (2 + (domain == "volume"))
    if options.low is not None or options.high is not None:
        implied["range"] = "given"
    if options.pack_recipes:
        implied |= dict.fromkeys(PACKED_KEYS, "height")
    return implied | dict(zip(_SIDES, sides, strict=False))


def _recipe(word: str, options: argparse.Namespace) -> Recipe:
    changes = {key: value for key in ("period", "loop") if (value := getattr(options, key)) is not None}
    return replace(shared.load_recipe(word), **changes)


def run(options: argparse.Namespace) -> None:
    output = shared.read(Output, options, {})
    implied, engine, path = _implied(options, output), ENGINES.get(output.engine), options.output
    job = Job(
        _recipe(options.recipe, options),
        shared.read(Area, options, implied),
        shared.read(Look, options, implied),
        options.time,
        ramps.parse(options.ramp) if options.ramp else ramps.DEFAULT,
        tuple(_recipe(word, options) for word in options.pack_recipes) if options.pack_recipes else (None,) * 4,
    )
    export = Export(
        job,
        list(dict.fromkeys(options.maps or ["packed" if options.pack_recipes else "height"])),
        path.with_suffix(engine.suffixes[0]) if engine and path.name and not path.suffix else path,
        output,
        **{key: getattr(options, key) for key in ("tiles", "frames", "backend", "threads")},
    )
    if options.dry_run:
        print(*export.paths, sep="\n")
        return
    report = _run_with_bar(Task(export.run(), export.pixels), sys.stderr.isatty() and not options.quiet)
    for warning in report.warnings:
        print(f"noiseloom: warning: {warning}", file=sys.stderr)
    if not options.quiet:
        print(report.summary())


def _run_with_bar(task: Task[Report], is_shown: bool) -> Report:
    start = time.monotonic()
    # A farm stops a task with this signal. Like Ctrl+C, it should remove the unfinished file.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while not task.advance(_REDRAW_SECONDS):
            if is_shown and task.progress:
                left = (time.monotonic() - start) * (1 / task.progress - 1)
                bar = "#" * round(task.progress * _BAR_WIDTH)
                _redraw(f"[{bar:.<{_BAR_WIDTH}}] {task.progress:4.0%} {left:5.0f} s left")
    finally:
        task.cancel()
        signal.signal(signal.SIGTERM, handler or signal.SIG_DFL)
        if is_shown:
            _redraw(" " * (_BAR_WIDTH + 24) + "\r")
    return task.result


def _redraw(line: str) -> None:
    print(f"\r{line}", end="", file=sys.stderr, flush=True)
