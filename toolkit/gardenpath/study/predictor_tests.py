"""Each predictor against a baseline, by likelihood ratio and on held-out items."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.predictors.batch import BASELINE
from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table
from gardenpath.report.tables import p_text
from gardenpath.stats.fitting import fit
from gardenpath.stats.formula import expand
from gardenpath.stats.heldout import held_out
from gardenpath.stats.likelihood_ratio import compare
from gardenpath.stats.model import MixedResults
from gardenpath.stats.variables import Evaluator, as_factor
from gardenpath.study.dataset import LM, Dataset, named_in, select, theory_columns
from gardenpath.study.spec import Analysis, Study

ALPHA = 0.05
MIXED_MODELS = (
    "Mixed models maximised the profiled likelihood of lme4 (Bates, Mächler, Bolker & Walker, "
    "2015), "
    "with Satterthwaite's degrees of freedom as in lmerTest (Kuznetsova, Brockhoff & "
    "Christensen, 2017)."
)


@dataclass(frozen=True)
class Formulas:
    analysis: Analysis
    rows: pd.DataFrame

    def terms(self, *terms: str) -> list[str]:
        """Each term with its lags, less any that is constant here."""
        found: list[str] = []
        for term in (":".join(t) for text in terms for t in expand(text) if t):
            lags = range(1, self.analysis.spillover + 1)
            found += dict.fromkeys([term, *(self._lagged(term, lag) for lag in lags)])
        return [term for term in found if ":" in term or self._varies(term)]

    def _lagged(self, term: str, lag: int) -> str:
        return re.sub(
            r"\w+",
            lambda name: f"{name[0]}_lag{lag}" if f"{name[0]}_lag{lag}" in self.rows else name[0],
            term,
        )

    def _varies(self, term: str) -> bool:
        value = Evaluator().evaluate(term, self.rows)
        return (
            bool(np.ptp(value) > 0)
            if isinstance(value, np.ndarray)
            else len(as_factor(value).levels) > 1
        )

    @property
    def random(self) -> str:
        """Readers of one word share its quirks, so by default each word has an intercept too."""
        if self.analysis.random is not None:
            return self.analysis.random
        token = [
            name
            for name in ("item", "condition", "position")
            if name in self.rows and self.rows[name].notna().all()
        ]
        groups = [g for g in (["subject"], ["item"], token) if set(g) <= set(self.rows.columns)]
        sizes = {self.rows.groupby(group).ngroups: group for group in reversed(groups)}
        return " + ".join(
            f"(1 | {':'.join(g)})"
            for size, g in reversed(sizes.items())
            if 1 < size <= len(self.rows) / 2
        )

    def formula(self, *added: str) -> str:
        usual = [
            name
            for name in (*BASELINE, "position", "trial")
            if name in self.rows and self.rows[name].notna().all()
        ]
        baseline = self.terms(
            *(usual if self.analysis.baseline is None else self.analysis.baseline)
        )
        return (
            f"{self.analysis.response} ~ "
            f"{' + '.join(filter(None, [*baseline, *added, self.random])) or 1}"
        )


def predictor_section(study: Study, dataset: Dataset) -> Section:
    analysis, section = study.spec.analysis, Section("Predictors")
    chosen = select(dataset.kept, analysis.where)
    rows = chosen[chosen["position"] > analysis.spillover]
    if rows.empty:
        raise InputError(
            f"{study.path}: no row is left to analyse. Check [cleaning], and spillover under "
            "[analysis]."
        )
    formulas = Formulas(analysis, rows)
    baseline = fit(rows, formulas.formula(), ml=True)
    counts = {
        "kept": len(dataset.kept),
        "outside 'where'": len(dataset.kept) - len(chosen),
        "too early in the sentence for spillover": len(chosen) - len(rows),
        "missing a value in the baseline": len(rows) - baseline.nobs,
        "analysed": baseline.nobs,
    }
    account = pd.DataFrame(
        [(step, n) for step, n in counts.items() if n], columns=["step", "count"]
    )
    section.parts.append(Table("analysed", "The rows in these models.", account))
    section.fits["baseline"] = baseline
    lags = (
        f", with its values on the previous {analysis.spillover} {analysis.by}s,"
        if analysis.spillover
        else ""
    )
    section.methods = [
        MIXED_MODELS,
        f"The baseline model was {baseline.formula}. Each predictor{lags} was added to it in turn "
        "and tested by likelihood ratio.",
    ]
    wanted = [name for name in analysis.predictors if LM not in named_in(name) or LM in rows]
    blocks = {name: formulas.terms(name) for name in wanted}
    section.findings += [
        f"{name} does not vary in these data, so it is not tested."
        for name in wanted
        if not blocks[name]
    ]
    if blocks := {name: terms for name, terms in blocks.items() if terms}:
        _likelihood_ratios(section, formulas, blocks)
    theories = {name: formulas.terms(*theory_columns(name).values()) for name in analysis.theories}
    folds = min(analysis.folds, rows["item"].nunique())
    for name, models in (("predictors", blocks), ("theories", theories)):
        if models and folds > 1 and rows["item"].nunique() > 3:
            table = held_out(
                rows,
                baseline.formula,
                {k: formulas.formula(*v) for k, v in models.items()},
                folds=folds,
                seed=study.spec.seed,
            )
            _report_held_out(section, name, table, folds)
    section.parts += [
        Printout(baseline.summary()),
        Plot("residuals", "Residuals of the baseline model.", partial(figures.residuals, baseline)),
    ]
    return section


def _likelihood_ratios(section: Section, formulas: Formulas, blocks: dict[str, list[str]]) -> None:
    tests, estimates = [], []
    rows = formulas.rows
    sentence_word = [rows[name] for name in ("item", "condition", "position") if name in rows]
    for name, terms in blocks.items():
        # With no change at all, δ equals the number of interpretations.
        beside = formulas.terms("n_interpretations") * bool(
            {"delta", "difficulty"} & set(named_in(name))
        )
        smaller = (
            fit(rows, formulas.formula(*beside), ml=True) if beside else section.fits["baseline"]
        )
        section.fits[name] = larger = fit(rows, formulas.formula(*beside, *terms), ml=True)
        test = compare(smaller, larger).iloc[1]
        added = ~larger.params.index.isin(smaller.params.index)
        if not added.any():
            section.findings.append(f"{name} is determined by the baseline, so it is not tested.")
            continue
        x = larger.design.fixed.values[:, added]
        summed = larger.t_test(added * x[:, 0].std())
        effect, (lower, upper) = summed.effect.item(), summed.conf_int()[0]
        means = (
            pd.DataFrame({"x": x[:, 0], "rt": rows["rt"][larger.design.used]})
            .groupby(sentence_word, dropna=False)
            .mean()
        )
        numbers = {
            "estimate": effect,
            "lower": lower,
            "upper": upper,
            "chisq": test["chisq"],
            "df": test["df"],
            "p": test["p"],
        }
        tests.append({"predictor": name, **numbers, "r": means["x"].corr(means["rt"])})
        estimates.append(larger.fixed[added].assign(predictor=name))
        section.findings.append(_finding(name, tests[-1], larger))
    if tests:
        table, label = pd.DataFrame(tests), f"Change in {formulas.analysis.response} per SD"
        caption = (
            "Each predictor's effect per standard deviation, summed over its spillover, with 95% "
            "intervals."
        )
        section.parts += [
            Table(
                "likelihood-ratios",
                f"{caption} r is its plain correlation with the mean time of each "
                f"{formulas.analysis.by}.",
                table,
            ),
            Plot("coefficients", caption, partial(figures.coefficients, table, label=label)),
            Table("coefficients", "The added terms, in their own units.", pd.concat(estimates)),
        ]


def _finding(name: str, test: dict, model: MixedResults) -> str:
    statistic = f"χ²({test['df']:.0f}) = {test['chisq']:.1f}, {p_text(test['p'])}"
    doubt = "" if model.converged else " The fit did not converge."
    if test["p"] >= ALPHA:
        return f"{name} does not reliably improve on the baseline ({statistic}).{doubt}"
    direction = (
        "rises with it"
        if test["lower"] > 0
        else "falls with it"
        if test["upper"] < 0
        else "shows no clear net change"
    )
    return (
        f"{name} improves on the baseline ({statistic}), and {model.design.formula.response} "
        f"{direction}.{doubt}"
    )


def _report_held_out(section: Section, name: str, table: pd.DataFrame, folds: int) -> None:
    caption = f"Held-out log-likelihood gain of the {name} over the baseline"
    section.parts += [
        Table(f"held-out-{name}", f"{caption}, in nats a row.", table),
        Plot(
            f"held-out-{name}",
            f"{caption}, with standard errors by item.",
            partial(figures.comparison, table),
        ),
    ]
    best = table.loc[table["gain"].idxmax()]
    if best["gain"] > 0:
        text = (
            f"{best['model']} gains most of the {name}: {1000 * best['gain']:.2f} nats per 1,000 "
            f"rows ({p_text(best['p'])})."
        )
    else:
        text = f"none of the {name} does better than the baseline."
    section.findings.append(f"On held-out items, {text}")
    section.methods.append(
        f"Held-out likelihood used {folds} folds by item, with a paired permutation test over "
        "items."
    )
