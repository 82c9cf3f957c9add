import re

LAYERS = [
    "constants",
    "errors",
    "caches",
    "files",
    "settings",
    "tables",
    "parallel",
    "english",
    "stimuli",
    "passages",
    "syntax",
    "semantics",
    "nets",
    "support",
    "predictors",
    "reading",
    "pipeline",
    "stats",
    "planning",
    "report",
    "training",
    "study",
    "cli",
]


def imports(root):
    package = root / "toolkit/gardenpath"
    for path in package.rglob("*.py"):
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        for name in re.findall(r"^\s*(?:from|import) ([\w.]+)", path.read_text(), re.MULTILINE):
            if layer in LAYERS:
                yield layer, name.split(".")


def test_imports_point_one_way(root):
    ours = {
        (layer, name[1]) for layer, name in imports(root) if name[0] == "gardenpath" and name[1:]
    }
    assert not {(a, b) for a, b in ours if LAYERS.index(b) > LAYERS.index(a)}
    assert {b for a, b in ours if a == "stats"} <= {
        "errors",
        "caches",
        "tables",
        "parallel",
        "stats",
    }


def test_only_the_nets_import_pomegranate(root):
    assert {layer for layer, name in imports(root) if name[0] == "pomegranate"} == {"nets"}


def test_a_study_computes_and_only_its_runner_handles_sections_and_figures(root):
    wording = re.compile(r"gardenpath\.report(\.content| import|\.figures|\.tables)")
    files = (root / "toolkit/gardenpath/study").rglob("*.py")
    assert [path.name for path in files if wording.search(path.read_text())] == ["run.py"]
