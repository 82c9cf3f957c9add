PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
READY := .venv/.installed
STUDIES := scoreboard reduced-relatives sap-garden-paths natural-stories narayanan-jurafsky-2004 pado-keller-crocker-2006
LINKING = $(DATA)/reading/natural-stories/reading-times.csv $(DATA)/reading/natural-stories/stimuli.csv \
	--columns rt=mean_rt --contrast difficulty hard easy \
	--effects $(DATA)/reading/sap/benchmark-effects.csv $(DATA)/reading/sap/benchmark-stimuli.csv
QUICK := tests/tables tests/nets tests/syntax/test_links.py tests/stats/test_statsmodels.py tests/test_stored.py

.PHONY: demo test lint bench reports norms wheel-check

demo: $(READY)
	$(BIN)/gardenpath run analysis/demo.toml -o reports/demo

test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Peers are optional: make bench PEERS="--roark PATH --roark-model PATH --mixedlm PYTHON"
bench: $(READY)
	PYTHONPATH=tests $(BIN)/python -m benchmarks --data $(DATA) $(PEERS)

reports: $(READY)
	set -e; for study in $(STUDIES); do $(BIN)/gardenpath run analysis/$$study.toml --data $(DATA); done
	$(BIN)/gardenpath explain "The horse raced past the barn fell." --plot reports/horse-raced.png

# Needs the extra [train] and the resources in docs/models.md. Each step reads the ones before it.
norms: $(READY)
	$(BIN)/gardenpath train lexicon -o norms/lexicon
	$(BIN)/gardenpath train grammar $(DATA)/treebank -o norms/grammar
	$(BIN)/gardenpath train roles -o norms/roles
	$(BIN)/gardenpath train plausibility $(DATA)/ratings -o norms/plausibility
	$(BIN)/gardenpath train modifiers -o norms/modifiers --treebank $(DATA)/treebank
	$(BIN)/gardenpath train gender -o norms/gender
	$(BIN)/gardenpath train sources $(DATA)/treebank -o norms/sources
	$(BIN)/gardenpath train linking $(LINKING) -o norms/linking
	$(BIN)/gardenpath train linking $(LINKING) -o norms/linking-lm --with-lm

# The wheel, in an empty environment with the oldest libraries that it allows, has to run a new study
# by itself, and pass a few tests that lean on each of those libraries.
wheel-check: $(READY)
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1; \
	$(BIN)/python -m build --wheel --no-isolation --outdir "$$scratch"; \
	$(BIN)/python .ci/lowest.py > "$$scratch/lowest.txt"; \
	$(PYTHON) -m venv "$$scratch/env"; \
	"$$scratch/env/bin/pip" install --quiet --no-compile --constraint "$$scratch/lowest.txt" "$$scratch"/*.whl; \
	(cd "$$scratch"; env/bin/gardenpath init study; env/bin/gardenpath run study/study.toml -o report); \
	test -s "$$scratch/report/report.html"; \
	"$$scratch/env/bin/pip" install --quiet --no-compile --constraint requirements.lock hypothesis openpyxl pytest; \
	"$$scratch/env/bin/pytest" --quiet --disable-warnings -p no:cacheprovider $(QUICK)

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
