"""A measured figure and its goal."""
from typing import NamedTuple, Optional


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    at_most: Optional[float] = None
    at_least: Optional[float] = None
    detail: str = ""

    def met(self) -> bool:
        return ((self.at_most is None or self.value <= self.at_most)
                and (self.at_least is None or self.value >= self.at_least))

    def __str__(self) -> str:
        goals = [f"{words} {limit:g}" for words, limit in (("at most", self.at_most), ("at least", self.at_least))
                 if limit is not None]
        notes = "; ".join(filter(None, [*goals, self.detail]))
        verdict = "" if not goals else "ok" if self.met() else "MISSED"
        return f"{verdict:6} {self.name}: {self.value:.4g} {self.unit}" + (f" ({notes})" if notes else "")
