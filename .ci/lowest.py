"""Print pip constraints that hold each direct dependency at the lowest version that it may have."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
# Each release of torch is gigabytes, so it stays at the one that the other checks have fetched.
LOCKED = {"torch"}

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
for requirement in map(Requirement, project["dependencies"]):
    if requirement.name not in LOCKED:
        (lowest,) = (bound.version for bound in requirement.specifier if bound.operator == ">=")
        print(f"{requirement.name}=={lowest}")
for line in (ROOT / "requirements.lock").read_text().splitlines():
    if line.partition("==")[0] in LOCKED:
        print(line)
