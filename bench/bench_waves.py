"""What a look at the waves asks of the driver, counted on simulated cards of each generation."""
import json
import subprocess
from pathlib import Path
from typing import Iterator

from figure import Figure

CHIPS = ("hawaii", "polaris10", "vega10", "mi210", "navi21", "navi31", "navi48")


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    def counts(*more: str) -> list[dict[str, int]]:
        return [json.loads(subprocess.check_output([str(build / "bench-wave_reads"), chip, "full", *more]))
                for chip in CHIPS]

    running, halted = counts(), counts("halt")
    worst = f"the worst of {len(CHIPS)} chips"
    yield Figure("reads of a scan", max(run["wave_reads"] / run["slots"] for run in running), "a slot", at_most=1.1,
                 detail=f"{worst}; the excess is the slots of fused-off CUs")
    # A halted wave is read again after its SGPRs and after its VGPRs, to see that it has not moved.
    yield Figure("reads of a halted scan, beyond those for GPRs",
                 max((run["wave_reads"] - run["gpr_batches"]) / run["slots"] for run in halted), "a slot", at_most=1.1,
                 detail=worst)
    yield Figure("fetches of code", max(run["fetches"] / run["pages"] for run in running + halted), "a page",
                 at_most=1, detail=worst)
    yield Figure("pages fetched during a halt", sum(run["fetches_while_halted"] for run in halted), "pages", at_most=0)
