import ast
import re
from pathlib import Path

import gardenpath.stats


def test_each_module_imports_only_those_listed_before_it():
    listing = re.sub(r"\(.*?\)|^\w+", "", gardenpath.stats.__doc__.split("\n\n")[1], flags=re.M)
    order, folder = re.findall(r"\w+", listing), Path(gardenpath.stats.__file__).parent
    assert sorted(order) == sorted(path.stem for path in folder.glob("[a-z]*.py"))
    for at, name in enumerate(order):
        for node in ast.walk(ast.parse((folder / f"{name}.py").read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("gardenpath.stats"):
                imported = node.module.split(".")[2:] or [alias.name for alias in node.names]
                assert set(imported) <= set(order[:at]), name
