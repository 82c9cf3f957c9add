import matplotlib.pyplot as plt
import pandas as pd

import gardenpath as gp
from gardenpath.report import figures
from gardenpath.report.tables import latex
from gardenpath.report.theme import save_figure


def test_a_figure_draws_on_the_axes_given():
    _, ax = plt.subplots()
    assert figures.posteriors(gp.explain("The horse raced past the barn fell."), ax) is ax
    assert {"flip", "main verb, intransitive"} <= set(ax.get_legend_handles_labels()[1])


def test_eight_long_labels_stay_inside_the_figure_and_stay_text(tmp_path):
    rows = [
        (f"region {r}", f"_a $very^ long condition name$ {c}", 300 + c)
        for r in range(6)
        for c in range(8)
    ]
    table = pd.DataFrame(rows, columns=["region", "condition", "rt"]).assign(
        lower=280, upper=330, predicted_ms=310, unit="region"
    )
    figure = figures.reading_times(table)[0].figure
    save_figure(figure, tmp_path / "f.png")
    box = figure.legends[0].get_window_extent()
    assert len(figure.legends[0].texts) == 8
    assert figure.bbox.contains(box.x0, box.y0)


def test_text_stays_text_in_latex():
    assert r"\textbackslash{}input\{x\} \& 5\%" in latex(
        pd.DataFrame({"word": [r"\input{x} & 5%"]}), ""
    )
