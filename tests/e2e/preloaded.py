"""Puts an unmodified program on simulated cards, under the real libdrm and libpciaccess. Shared with the benches."""
import json
import os
from pathlib import Path
from typing import Any


class Machine:
    """Each card is CHIP, CHIP:LOAD or CHIP:LOAD:FRAME_RATE, as src/sim/sim.h names them. Add `env` to a program's."""

    def __init__(self, build: Path, audit: Path, *cards: str, root: bool = True) -> None:
        self.audit_path = audit
        self.env = {
            "LD_PRELOAD": str(build.resolve() / "preload.so"),
            "WAVETOP_SIM_CARDS": ",".join(cards),
            "WAVETOP_SIM_AUDIT": str(audit),
            # The preload comes before the sanitizer's runtime, and passes on to it what is not simulated.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        if not root:
            self.env["WAVETOP_SIM_USER"] = "1"

    def audit(self) -> dict[str, Any]:
        """What the program did, once it has ended: `cards`, and its distinct register `reads`."""
        return json.loads(self.audit_path.read_text())
