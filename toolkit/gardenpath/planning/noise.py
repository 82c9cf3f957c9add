"""How much times at one critical word vary, by task. docs/planning.md says how each was fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gardenpath.errors import InputError, choose

SPREADS = ("subject", "slope", "item", "item_slope", "residual")


@dataclass(frozen=True)
class Noise:
    """SDs of log times. A slope's is that of the difference between two conditions."""

    source: str
    mean_ms: float
    subject: float
    slope: float
    item: float
    item_slope: float
    residual: float
    lost: float  # the share of trials with no usable time

    def overridden(self, sds_ms: Mapping[str, float], mean_ms: float) -> "Noise":
        """An SD in ms, over the mean, is nearly that of the logs."""
        for name, ms in sds_ms.items():
            if not 0 <= ms < float("inf") or choose(name, SPREADS, "SD") == "residual" and ms == 0:
                raise InputError(
                    f"The SD '{name}' is {ms}. It is in ms, and a residual's is above 0."
                )
        own = {
            name: sds_ms[name] / mean_ms if name in sds_ms else getattr(self, name)
            for name in SPREADS
        }
        source = f"{self.source}, with your SD for {', '.join(sds_ms)}" if sds_ms else self.source
        return replace(self, source=source, **own)


_JAEGER = "in eye-tracking (Jäger, Mertzen, Van Dyke & Vasishth, 2020)"
PRESETS = {
    "spr": Noise(
        "self-paced reading (Prasad's reduced relatives)",
        393,
        0.333,
        0.073,
        0.084,
        0.022,
        0.317,
        0.029,
    ),
    "maze": Noise(
        "the Maze task (Boyce's as-maze)", 1046, 0.202, 0.033, 0.062, 0.160, 0.307, 0.028
    ),
    "first-pass": Noise(f"first-pass times {_JAEGER}", 463, 0.205, 0.080, 0.096, 0.0, 0.478, 0.134),
    "total-time": Noise(f"total times {_JAEGER}", 705, 0.272, 0.128, 0.196, 0.051, 0.489, 0.072),
}
