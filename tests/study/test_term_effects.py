import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.report import figures, tables
from gardenpath.report.findings import term_names
from gardenpath.report.labels import Labels
from gardenpath.report.models import wording_for
from gardenpath.report.tables import rounded
from gardenpath.study.term_effects import cell_means, scale_of, term_effects


@pytest.fixture(scope="module")
def trials():
    """A 2 × 2 whose cells' geometric means are 500, 420, 400 and 400 ms."""
    cells = pd.DataFrame(
        {"load": ["hard", "hard", "easy", "easy"], "kind": list("pqpq"), "ms": [500, 420, 400, 400]}
    )
    table = cells.merge(pd.DataFrame({"noise": np.linspace(-0.1, 0.1, 12)}), "cross")
    return table.assign(rt=table["ms"] * np.exp(table["noise"]))


@pytest.mark.parametrize("coding", ["treatment", "sum", "half"])
def test_effects_are_in_ms_and_in_the_users_words_whatever_the_coding(trials, coding):
    fit = gp.fit(trials, "log(rt) ~ load * kind", contrasts={"load": coding, "kind": coding})
    scale, anova = scale_of(fit, {}), fit.anova()
    found = term_effects(fit, scale, anova)
    wording = wording_for(fit, scale, Labels({"kind": "clause type", "p": "object"}))
    main, _, interaction = map(wording.finding, found)
    assert "main effect of load, averaged over clause type: reading time was 58 ms longer" in main
    assert "hard − easy was 80 ms larger for object than for q" in interaction
    assert "It was 100 ms for object" in interaction and "and 20 ms for q" in interaction
    assert [effect.contrasts[0].p for effect in found] == pytest.approx(anova["p"].tolist())


def test_a_nested_effect_is_no_main_effect(trials):
    fit = gp.fit(trials, "rt ~ kind / load")
    assert [e.term for e in term_effects(fit, scale_of(fit, {}), fit.anova())] == [("kind",)]


def test_figures_draw_a_fits_own_means(trials):
    fit = gp.fit(trials.assign(x=np.arange(48) % 5), "log(rt) ~ load * kind")
    (ax,) = figures.cell_means(cell_means(fit, scale_of(fit, {})))
    assert np.ravel([line.get_ydata() for line in ax.lines]) == pytest.approx([400, 500, 400, 420])
    names = [label.get_text() for label in figures.coefficients(fit).get_yticklabels()]
    assert names[0].replace("\n", " ") == "load [hard vs easy], where kind is p"
    line = figures.partial_effect(gp.fit(trials, "log(rt) ~ noise"), "noise").lines[0]
    assert line.get_ydata() == pytest.approx(3.36e10**0.25 * np.exp(line.get_xdata()))


def test_a_predicted_ms_is_as_tall_as_a_readers():
    table = pd.DataFrame({"region": [1, 2], "rt": [300, 500], "predicted_ms": [320, 323]})
    table = table.assign(condition="a", lower=table["rt"], upper=table["rt"], unit="region")
    top, bottom = (np.ptp(ax.get_ylim()) for ax in figures.reading_times(table))
    assert top == pytest.approx(bottom)


def test_numbers_have_no_exponents():
    assert list(map(rounded, (2.3e-9, -2.3e-9, 1234.5, -0.01234))) == ["0", "0", "1234", "−0.0123"]


def test_labels_reach_the_findings_and_the_manuscripts_tables_but_not_the_csv(run_study):
    model = "[[models]]\nname = 'm'\nformula = '~ condition + (1 | subject)'\n"
    study = run_study(f"[labels]\ncondition = 'comma'\nunambiguous = 'present'\n{model}")
    assert "effect of comma: reading time was" in " ".join(study.findings)
    folder = study.report.parent / "tables"
    assert "comma {[}present vs ambiguous{]}" in (folder / "model-m.tex").read_text()
    assert "conditionunambiguous" in (folder / "model-m.csv").read_text()


def test_a_three_way_interaction_is_a_difference_between_two_way_ones(trials):
    flat = trials.assign(rt=trials["rt"] / trials["ms"] * 400, group="L1")
    fit = gp.fit(pd.concat([trials.assign(group="L2"), flat]), "log(rt) ~ load * kind * group")
    scale = scale_of(fit, {})
    last = wording_for(fit, scale, Labels()).finding(term_effects(fit, scale, fit.anova())[-1])
    assert "interaction of load, kind and group" in last
    assert "load (hard − easy) × kind (p − q) was 80 ms larger for L2 than for L1" in last


def test_a_random_slope_is_not_placed_at_a_level_of_another_factor(trials):
    fit = gp.fit(trials, "log(rt) ~ load * kind")
    assert term_names(fit, placed=False)["loadhard"] == "load [hard vs easy]"


def test_a_word_table_gives_each_column_room_for_its_longest_word():
    numbers = {name: [-0.0123] for name in "abcd"}
    table = pd.DataFrame({"effect": ["interaction"], "comparison": ["a long name " * 9], **numbers})
    widths = tables._inches(table)
    assert sum(widths) == pytest.approx(6.5)
    assert widths[0] >= tables.CELL_MARGINS + 11 * tables.CHARACTER
