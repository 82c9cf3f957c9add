"""A Bayes net as a figure: its nodes in rows, each with its posterior."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes

from gardenpath.report.theme import TWO_COLUMNS, new_axes, themed


@themed
def bayes_net(net: Any, evidence: Mapping[str, str] | None = None, ax: Axes | None = None) -> Axes:
    """For a net from `valence_net`, `interpretation_net` or `tree_net`. Evidence is shaded."""
    posterior, depth = net.query(evidence), dict[str, int]()
    for name in net.names:
        depth[name] = max((depth[a] + 1 for a, b in net.arrows if b == name), default=0)
    rows = [
        [name for name in net.names if depth[name] == d] for d in range(max(depth.values()) + 1)
    ]
    ax = ax or new_axes(TWO_COLUMNS, 1.25 * len(rows))
    boxes = {}
    for level, names in enumerate(rows):
        for at, name in enumerate(names):
            lines = [f"{value}  {p:.2f}" for value, p in posterior[name].items() if p > 0]
            box = {
                "boxstyle": "round",
                "fc": "0.85" if name in (evidence or {}) else "w",
                "ec": "0.3",
            }
            boxes[name] = ax.text(
                (at + 0.5) / len(names),
                1 - (level + 0.5) / len(rows),
                "\n".join([name, *lines]),
                ha="center",
                va="center",
                fontsize="small",
                bbox=box,
                parse_math=False,
            )
    for parent, child in net.arrows:
        arrow = {"arrowstyle": "-|>", "color": "0.3", "shrinkA": 4, "shrinkB": 4}
        ax.annotate("", (0.5, 1), (0.5, 0), boxes[child], boxes[parent], arrow)
    ax.set_axis_off()
    return ax
