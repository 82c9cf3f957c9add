import ast
import re
from pathlib import Path

import pytest

import gardenpath.stats.bayes


@pytest.mark.parametrize("package", [gardenpath.stats, gardenpath.stats.bayes])
def test_each_module_imports_only_those_listed_before_it(package):
    listing = re.sub(r"\(.*?\)|^\w+", "", package.__doc__.split("\n\n")[1], flags=re.M)
    order, folder = re.findall(r"\w+", listing), Path(package.__file__).parent
    assert sorted(order) == sorted(path.stem for path in folder.glob("[a-z]*"))
    depth = package.__name__.count(".") + 1
    for at, name in enumerate(order):
        paths = [*folder.glob(f"{name}.py"), *folder.glob(f"{name}/*.py")]
        for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith(package.__name__):
                imported = node.module.split(".")[depth:][:1] or [own.name for own in node.names]
                assert set(imported) <= set(order[: at + 1]), name
