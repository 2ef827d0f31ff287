"""Time several ways to do one piece of work in turns, so that a slow spell of the machine hits them all."""

import math
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

Work = Callable[[], object]


class Seconds(float):
    """What a work returns if it has timed the part of itself that counts."""


class Peer(NamedTuple):
    name: str
    work: Work | None  # None if it is absent
    target: float | None = None  # how many times as fast Noiseloom should be


class Case(NamedTuple):
    name: str
    work: Work
    peers: Sequence[Peer]


# Takes the command line's options. A generator's set-up lasts while the case that it yielded is timed.
Group = Callable[[Namespace], Iterable[Case]]

_ROW = "{:<44} {:<28} {:>9} {:>9} {:>7} {:>7} {}"


def best_times(works: Sequence[Work], rounds: int) -> list[float]:
    """In seconds. An untimed first turn does the compiling."""
    for work in works:
        work()
    best = [math.inf] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            start = time.perf_counter()
            result = work()
            elapsed = time.perf_counter() - start
            best[index] = min(best[index], result if isinstance(result, Seconds) else elapsed)
            del result  # or the next work would not get its memory
    return best


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{3 if seconds < 1e-3 else 1}f}"


def report(cases: Iterable[Case], rounds: int) -> None:
    print(_ROW.format("Work", "Against", "Ours, ms", "Theirs", "Ratio", "Target", "").rstrip())
    for case in cases:
        times = iter(best_times([case.work, *(peer.work for peer in case.peers if peer.work)], rounds))
        ours = next(times)
        if not case.peers:
            print(_ROW.format(case.name, "", f"{ours * 1e3:.2f}", *[""] * 4).rstrip(), flush=True)
        for peer in case.peers:
            figures, verdict = ("absent", ""), ""
            if peer.work:
                theirs = next(times)
                figures = _milliseconds(theirs), f"{theirs / ours:.2f}x"
                verdict = "missed" if peer.target and theirs / ours < peer.target else ""
            target = f"{peer.target:g}x" if peer.target else ""
            print(
                _ROW.format(case.name, peer.name, _milliseconds(ours), *figures, target, verdict).rstrip(), flush=True
            )
