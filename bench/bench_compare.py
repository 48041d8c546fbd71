"""How often compare is right, on seeded pairs of made-up runs."""
import subprocess
from pathlib import Path
from typing import Iterator

from figure import Figure

LENGTHS = (30, 60, 120, 600)


def trials(build: Path, *words: object) -> list[float]:
    return [*map(float, subprocess.check_output([build / "bench-compare_trials", *map(str, words)]).split())]


def wandering(build: Path, pairs: int, bits: int) -> Iterator[Figure]:
    flagged, _, found, found_in_a_bit, held = trials(build, pairs, "wandering", 600, 10, bits)
    detail = f"{pairs} pairs, 600 rows of AR(1) 0.9, {12 + bits} metrics"
    yield Figure("compare: like pairs with any change", flagged, "%", at_most=5, detail=detail)
    yield Figure("compare: shifts of 2 sd found", found, "%", at_least=90, detail=detail)
    yield Figure("compare: the same in one register bit", found_in_a_bit, "%", detail=detail)
    yield Figure("compare: 95% intervals that hold the truth", held, "%", at_least=94, detail=detail)


def shaped(build: Path, shape: str, percent: int, at_least: float | None) -> Iterator[Figure]:
    results = [trials(build, 400, shape, rows, percent, 14) for rows in LENGTHS]
    flagged, found = ([result[column] for result in results] for column in range(2))
    lengths = f"400 pairs each of {LENGTHS} rows"
    yield Figure(f"compare: +{percent}% found, {shape}", min(found), "%", at_least=at_least,
                 detail=f"the least of {found} in {lengths}")
    yield Figure(f"compare: like pairs flagged, {shape}", sum(flagged) / len(flagged), "%", at_most=5,
                 detail=f"the mean of {flagged}")


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    yield from wandering(build, 1000, 14)
    yield from wandering(build, 400, 240)
    yield from shaped(build, "scenes", 10, 80)
    yield from shaped(build, "warming", 20, 80)
    yield from shaped(build, "wandering", 20, None)
    for hitches in (0, 0.1, 1):
        flagged, *held = trials(build, 400, "frames", 6000, 1, hitches)
        detail = f"400 pairs of 6000 frames, {hitches}% hitches"
        yield Figure("compare: like frame logs flagged", flagged, "%", at_most=5, detail=detail)
        yield Figure("compare: stutter intervals that hold 0", min(held), "%", at_least=94, detail=detail)
