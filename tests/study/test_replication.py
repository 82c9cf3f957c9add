import pytest

import gardenpath as gp
from gardenpath.study.replication import study_one, study_two
from gardenpath.tables import read_table


@pytest.fixture(scope="module")
def verbs(root):
    return read_table(root / "norms/published/narayanan-jurafsky-verbs.tsv")


@pytest.mark.parametrize(
    ("verb", "ratios"),
    [
        ("accuse", [2.339, 0.567]),
        ("arrest", [1.0, 0.048]),
        ("cure", [0.444, 0.059]),
        ("examine", [1.672, 0.276]),
    ],
)
def test_appendix_c_is_role_times_tense(verbs, verb, ratios):
    rows = study_one.model(verbs, "role and tense").query("item == @verb").set_index("word")
    ratio = rows["p_MC"] / rows["p_RR"]
    assert ratio["verb"].tolist() == pytest.approx(ratios, abs=6e-4)
    assert ratio["the"].tolist() == pytest.approx((ratio["verb"] / 28).tolist())


@pytest.mark.parametrize(
    ("setting", "agents", "patients"),
    [
        ("role and tense", [24, 27], [0, 0]),
        ("with transitivity", [22, 31], [6, 6]),
        ("with a 2:1 prior too", [10, 35], [10, 11]),
    ],
)
def test_each_setting_has_its_flip_counts(verbs, setting, agents, patients):
    assert study_one.flip_counts(study_one.model(verbs, setting)) == {
        "good agent": agents,
        "good patient": patients,
    }


def test_difficulty_falls_late_for_good_agents_and_early_for_good_patients(verbs):
    found = study_one.scaled_difficulty(
        study_one.model(verbs, "with a 2:1 prior too", ("noun", *study_one.SCALED))
    )
    assert found["good agent"] + found["good patient"] == pytest.approx(
        [0.18, 0.37, 0.46, 0.52, 0.31, 0.17], abs=0.006
    )


def test_study_two_crosses_over_in_the_posteriors_movement():
    found = study_two.crossover(study_two.model(), ["shift", "kl", "delta"])
    assert found["crossover"].tolist() == [True, True, False]


def test_narayanan_and_jurafskys_examples_come_out_as_described(root, tmp_path):
    tables = gp.run(root / "analysis/narayanan-jurafsky-2004.toml", output=tmp_path).tables
    assert tables["examples"]["as described"].all()
    assert {"printed", "ours", "difference"} <= set(tables["table-4"].columns)


def test_pado_keller_and_crockers_figures_come_out_as_printed(root, data, tmp_path):
    tables = gp.run(root / "analysis/pado-keller-crocker-2006.toml", data, tmp_path).tables
    assert all(tables[f"figure-{n}"]["same"].all() for n in (2, 4, 5))
