import re
import shutil
import tomllib

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.study.spec import read_study

MARKUP = "<script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = gp.init(tmp_path_factory.mktemp("new") / "study")
    stimuli = pd.read_csv(path.parent / "stimuli.csv")
    stimuli.loc[:1, "sentence"] += f" {MARKUP}"
    stimuli.to_csv(path.parent / "stimuli.csv", index=False)
    text = path.read_text().replace("My study", MARKUP).replace("simulate = 40", "simulate = 12")
    path.write_text(re.sub(r"(?m)^predictors = .*", "predictors = ['delta']\nfolds = 2", text))
    return path


@pytest.fixture(scope="module")
def results(study):
    return gp.run(study, output=study.parent / "report")


def test_the_template_runs_and_says_that_it_is_simulated(results):
    folder = results.report.parent
    assert "simulated" in results.findings[0]
    for name in (
        "report.html",
        "methods.txt",
        "refit.R",
        "merged.csv",
        "tables/likelihood-ratios.csv",
        "tables/accounting.tex",
        "figures/coefficients.svg",
    ):
        assert "simulated" in (folder / name).read_text().lower(), name
    assert {path.suffix for path in folder.glob("figures/reading-times.*")} == {
        ".svg",
        ".pdf",
        ".png",
    }
    assert (folder / "tables/tables.docx").stat().st_size > 0


def test_every_row_is_accounted_for(results):
    counts = results.tables["accounting"]["count"]
    assert counts.iloc[0] == counts.iloc[1:].sum() == len(results.data)
    counts = results.tables["analysed"]["count"]
    assert counts.iloc[0] == counts.iloc[1:].sum()


def test_a_rerun_gives_the_same_report_without_predicting_again(study, results, monkeypatch):

    before = results.report.read_bytes()
    monkeypatch.setattr("gardenpath.predictors.cache.predictor_table", None)
    assert gp.run(study, output=results.report.parent).report.read_bytes() == before


def test_the_r_script_refits_the_same_models(results, r):
    code = """invisible(capture.output(source("refit.R")))
        cat(sapply(fits, function(m) sprintf("%.4f", c(logLik(m), fixef(m)[2]))))"""
    done = r(code, results.report.parent)
    ours = [value for fit in results.fits.values() for value in (fit.llf, fit.params.iloc[1])]
    assert [float(value) for value in done.stdout.split()] == pytest.approx(ours, abs=0.01), (
        done.stderr
    )


def test_the_report_works_offline_in_a_browser_and_runs_no_users_markup(results):
    api = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is absent")
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            offline=True
        )
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda request: request.url.startswith("http") and problems.append(request)
        )
        page.goto(results.report.as_uri())
        assert page.title() == MARKUP
        assert MARKUP in page.inner_text("#steps")
        assert page.evaluate(
            "document.images.length > 3 && [...document.images].every(i => i.naturalWidth > 0)"
        )
        page.fill("#search", "cook")
        assert re.search(
            r"began.*flip.*stirred: main verb, intransitive", page.inner_text("#steps")
        )
        assert not problems


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[cleaning]\nmax_tr = 3", "cleaning: Unknown key 'max_tr'. Did you mean 'max_rt'"),
        ("[cleening]", "Did you mean 'cleaning'"),
        ("[cleaning]\nsd = -1", "cleaning.sd"),
        ("format = 2", "Upgrade"),
        ("title = ", "not valid TOML"),
        ("seed = 1\ntitle =\u00a0'a'", "line 2.*no-break space"),
        ("title = “a”", "left double quotation mark"),
        ("[data]\nreading_times = 'gone.csv'", "no file .*gone.csv.*--data"),
    ],
)
def test_a_fault_in_a_study_file_is_named(write, text, message):
    with pytest.raises(gp.InputError, match=message):
        gp.run(write("s.toml", text))


def test_readers_are_never_pooled_for_want_of_a_column(write, tmp_path):
    write("t.csv", "who,item,position,word,rt\na,1,1,Go,300\nb,1,1,Go,400")
    with pytest.raises(gp.InputError, match="no column 'subject'"):
        gp.run(write("s.toml", "[data]\nreading_times = 't.csv'"), output=tmp_path / "out")


def test_init_overwrites_nothing(study):
    with pytest.raises(gp.InputError, match="exists already"):
        gp.init(study.parent)


def test_a_study_runs_by_region_straight_from_a_raw_export(data, write, tmp_path):
    text = """
        [data]
        stimuli = "reading/reduced-relatives/stimuli.csv"
        reading_times = "raw/ibex/results.csv"
        restricted = true
        [analysis]
        by = "region"
        spillover = 0
        folds = 0
        predictors = ["surprisal"]
        where = { condition = ["reduced", "unreduced"] }"""
    results = gp.run(write("s.toml", text), data, tmp_path / "out")
    counts = results.tables["accounting"].groupby("step")["count"].first()
    assert (counts["read"], counts["excluded: removed as practice*"]) == (3678, 234)
    public = [
        p
        for p in (tmp_path / "out").rglob("*.*")
        if p.suffix in (".html", ".csv") and "private" not in p.parts
    ]
    assert public
    assert not any("barn" in path.read_text() for path in public)


def test_the_sap_effects_are_predicted_on_held_out_items(data, root, write, tmp_path):
    text = (root / "analysis/sap-garden-paths.toml").read_text().partition("[analysis]")[0]
    effects = (
        gp.run(write("s.toml", text + "[analysis]\npredictors = []"), data, tmp_path / "out")
        .tables["effects"]
        .set_index("source")
    )
    ours, readers = (effects.loc[name].filter(like="(ms)") for name in ("gardenpath", "readers"))
    assert effects.loc["gardenpath", "r"] >= 0.67
    baseline = effects.loc["the mean of the group's other items"].filter(like="(ms)")
    assert baseline.to_numpy() == pytest.approx(readers.to_numpy())
    assert ours.to_numpy() == pytest.approx(readers.to_numpy(), rel=0.25)


def test_a_study_file_of_format_1_opens_whole(root):
    path = root / "tests/study/stored/format-1.toml"
    stored = read_study(path).model_dump(exclude_unset=True)
    stored["data"]["stimuli"] = stored["data"]["stimuli"][0]
    stored["models"][0]["where"]["region"] = stored["models"][0]["where"]["region"][0]
    assert stored == tomllib.loads(path.read_text())


def test_the_templates_eye_tracking_example_gives_lme4s_answers(tmp_path, r):
    path = gp.init(tmp_path / "eyes")
    text = path.read_text().replace("simulate = 40", "simulate = 16")
    example = re.search(r"# \[measures\]\n(# .*\n)+", text)[0]
    text = text.replace(example, example.replace("# ", ""))
    path.write_text(re.sub(r"(?m)^predictors = .*", "predictors = []", text))
    results = gp.run(path, output=tmp_path / "out")
    code = """library(lme4); d <- read.csv("merged.csv"); d$c <- (d$condition != "ambiguous") - 0.5
        within <- function(x, high) ifelse(x >= 80 & x <= high, x, NA)
        total <- within(d$total, 4000)
        z <- ave(total, d$subject, FUN = function(x) c(scale(x)))
        y <- list(log(within(d$first_fixation, 1000)), log(within(d$first_pass, 2000)),
            log(within(d$go_past, 4000)), log(ifelse(abs(z) > 3, NA, total)),
            d$skipped, d$regression)
        random <- c(RANDOM); exact <- glmerControl("bobyqa", tolPwrss = 1e-12)
        for (i in 1:6) {
            d$y <- y[[i]]; rows <- d[d$region == "critical", ]; f <- paste("y ~ c +", random[i])
            m <- if (i < 5) lmer(f, rows) else glmer(f, rows, binomial, control = exact)
            cat(nobs(m), coef(summary(m))[2, 1:2], "")
        }"""
    fits = list(results.fits.values())
    random = [f'"{f.formula.partition("+")[2].replace("condition", "c")}"' for f in fits]
    done = r(code.replace("RANDOM", ", ".join(random)), tmp_path / "out")
    ours = [value for f in fits for value in (f.nobs, f.params.iloc[1], f.bse.iloc[1])]
    assert [float(x) for x in done.stdout.split()] == pytest.approx(ours, abs=2e-3), done.stderr
    assert 0.1 < results.data["skipped"].mean() < 0.5
    assert (tmp_path / "out/figures/reading-times.svg").read_text().count('id="axes_') == 10
