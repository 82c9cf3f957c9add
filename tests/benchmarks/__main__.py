import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

GROUPS = (
    "parsing",
    "mixed_models",
    "bayes",
    "calibration",
    "commands",
    "reading",
    "false_positives",
)

parser = argparse.ArgumentParser(description="Time gardenpath beside its peers, one thread each.")
parser.add_argument("--data", type=Path, required=True)
parser.add_argument("--roark", help="Roark's tdparse executable")
parser.add_argument("--roark-model", help="a model for it, trained on the GUM trees")
parser.add_argument("--mixedlm", help="a Python that has the mixedlm package")
parser.add_argument("--bambi", help="a Python that has bambi and nutpie")
parser.add_argument("--only", choices=GROUPS)
options = parser.parse_args()
os.environ |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "RAYON")}

print("| task | seconds | peer's seconds (ratio) | target | |\n|---|--:|---|---|---|")
with tempfile.TemporaryDirectory() as scratch:
    for group in [options.only] if options.only else GROUPS:
        for row in import_module(f"benchmarks.{group}").rows(options, Path(scratch)):
            peers = "; ".join(
                f"{name} {t:.3g} ({t / row.ours:.1f}×)" for name, t in row.peers.items()
            )
            cells = row.task, f"{row.ours:.3g}", peers, row.verdict(), row.note
            print(f"| {' | '.join(cells)} |", flush=True)
