"""An R script that refits a study's models in lme4. A user's text enters it only as a string."""

import json
from collections.abc import Mapping
from typing import Any

from gardenpath.stats.contrasts import contrast_matrix


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _vector(values: Any) -> str:
    return f"c({', '.join(_text(v) if isinstance(v, str) else repr(float(v)) for v in values)})"


def r_script(
    fits: Mapping[str, Any], rows: Mapping[str, str], data_file: str, simulated: bool
) -> str:
    lines = ["# Refits the study's models. Run it in this folder: Rscript refit.R"]
    lines += ["# The reading times are SIMULATED."] * simulated
    lines += [
        "library(lmerTest)",
        f"merged <- read.csv({_text(data_file)}, "
        'na.strings = "", check.names = FALSE, encoding = "UTF-8")',
        "fits <- list()",
    ]
    for name, fit in fits.items():
        design = fit.design
        lines += ["", f"d <- merged[merged[[{_text(rows[name])}]] == 1, ]"]
        contrasts = []
        for variable, levels in design.coder.levels.items():
            column = variable.strip("`")
            target = f"d[[{_text(column)}]]"
            if column in design.data:
                lines.append(f"{target} <- factor({target}, levels = {_vector(levels)})")
            if contrast := design.coder.contrast(variable):
                matrix, names = contrast_matrix(variable, levels, contrast)
                coding = (
                    f"matrix({_vector(matrix.T.ravel())}, {len(levels)}, dimnames = list(NULL, "
                    f"{_vector(names)}))"
                )
                if column in design.data:
                    lines.append(f"contrasts({target}) <- {coding}")
                else:
                    contrasts.append(f"{_text(variable)} = {coding}")
        arguments = [
            f"as.formula({_text(fit.formula)})",
            "d",
            *[f"contrasts = list({', '.join(contrasts)})"] * bool(contrasts),
        ]
        if fit.gaussian:
            function, extra = (
                ("lmer", [f"REML = {str(not fit.model.ml).upper()}"])
                if design.groups
                else ("lm", [])
            )
        else:
            function, extra = "glmer" if design.groups else "glm", ["family = binomial"]
        lines.append(f"fits[[{_text(name)}]] <- {function}({', '.join(arguments + extra)})")
    return "\n".join([*lines, "", "print(lapply(fits, summary))", ""])
