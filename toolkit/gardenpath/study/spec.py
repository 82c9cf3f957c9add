"""The study file."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field, ValidationError, create_model, model_validator

from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.predictors.options import KINDS
from gardenpath.reading.cleaning import Cleaning, Limits
from gardenpath.report.output import Output
from gardenpath.settings import Settings

STUDY_FORMAT = 1
S = TypeVar("S", bound=Settings)
Several = Annotated[
    list[str], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]
Where = dict[str, Several]
Family = Literal["gaussian", "binomial"]
Weighting = str | dict[str, str | list[float] | dict[str, float]]  # of a factor's levels


class Data(Settings):
    stimuli: Several = []
    reading_times: Several = []
    simulate: int | None = Field(default=None, ge=4, le=5000)  # readers
    between: str | dict[str, list[str]] = {}  # of those: a column of the stimuli, or their groups
    format: str | None = None
    columns: dict[str, str] = {}
    pattern: str | None = None
    wide: str | None = None
    keep: list[str] = []
    time_unit: Literal["s", "ms", "us"] | None = None
    credit: str = ""
    restricted: bool = False


class MeasureSettings(Limits):
    response: str | None = None
    family: Family | None = None


_SPELLED: dict[str, Any] = {
    "path": (str | None, None),
    "text": (str | None, None),
    "number": (float | None, None),
    "flag": (bool | None, None),
    "numbers": (dict[str, float], {}),
    "paths": (dict[str, str], {}),
}
_OPTIONS = {name: _SPELLED[kind] for name, kind in KINDS.items() if kind in _SPELLED}
Predictors: Any = create_model("Predictors", __base__=Settings, preset=_SPELLED["text"], **_OPTIONS)


class Analysis(Settings):
    by: Literal["word", "region"] = "word"
    response: str | None = None
    baseline: list[str] | None = None
    random: str | None = None
    predictors: list[str] = ["surprisal", "log1p(delta)", "flip", "conflict"]
    theories: list[str] = []
    spillover: int = Field(default=2, ge=0, le=5)
    folds: int = Field(default=5, ge=0)
    where: Where = {}
    facet: str | None = None
    rescale: bool = True


class Model(Settings):
    name: str
    formula: str
    where: Where = {}
    ml: bool = False
    family: Family | Literal["gamma", "inverse-gaussian", "poisson", "ordinal"] | None = None
    link: str | None = None
    weights: str | None = None
    contrasts: dict[str, Weighting] = {}
    hypotheses: dict[str, Weighting] = {}
    split_factors: bool = False
    simplify: bool = False
    pairwise: Several = []
    bootstrap: int = Field(default=0, ge=0)
    bayes: bool = False
    priors: dict[str, str] = {}
    draws: int = Field(default=1000, ge=10)
    chains: int = Field(default=4, ge=2)
    bayes_factors: Several = []

    @model_validator(mode="after")
    def _keys_agree(self) -> "Model":
        bayesian = ("priors", "draws", "chains", "bayes_factors")
        for key in ("ml", "simplify", "bootstrap") if self.bayes else bayesian:
            if key in self.model_fields_set and getattr(self, key):
                fix = "does not go with" if self.bayes else "needs"
                raise InputError(f"'{key}' {fix} bayes = true.")
        unusual = self.link or self.family not in (None, "gaussian", "binomial")
        if unusual and self.formula.lstrip().startswith("~"):
            raise InputError("With this family or link, name the response before the ~.")
        return self


class Effects(Settings):
    contrast: str = "condition"
    levels: tuple[str, str]
    region: str | None = None
    group: str | None = None
    observed: str | None = None
    ordinary_times: str | None = None
    ordinary_stimuli: str | None = None
    ordinary_columns: dict[str, str] = {}
    completions: str | None = None
    needed: dict[str, str] = {}


class Corpus(Settings):
    name: str
    stimuli: str
    reading_times: str
    columns: dict[str, str] = {}
    where: Where = {}


class Benchmark(Settings):
    stimuli: str
    observed: str
    contrast: str = "condition"
    levels: tuple[str, str]
    group: str


class Contrast(Settings):
    stimuli: str
    name: str = ""
    levels: tuple[str, str]
    group: str | None = None
    region: str = "critical"
    reading_times: str | None = None


class Scoreboard(Settings):
    corpora: list[Corpus] = Field(min_length=1)  # ordinary costs are fitted to the first
    benchmark: Benchmark
    contrasts: list[Contrast] = []
    pairs: str | None = None
    language_model: bool = True

    @model_validator(mode="after")
    def _names_differ(self) -> "Scoreboard":
        if len({corpus.name for corpus in self.corpora}) < len(self.corpora):
            raise InputError("two corpora have the same name. Rename one.")
        return self

    def files(self) -> list[str]:
        parts: list[Corpus | Contrast] = [*self.corpora, *self.contrasts]
        named = [name for part in parts for name in (part.stimuli, part.reading_times)]
        return [
            *filter(None, [self.benchmark.stimuli, self.benchmark.observed, *named, self.pairs])
        ]


class Replication(Settings):
    paper: Literal["narayanan-jurafsky-2004", "pado-keller-crocker-2006"]
    files: dict[str, str] = {}
    printed: dict[str, Any] = {}


class StudyFile(Settings):
    format: int = STUDY_FORMAT
    title: str = ""
    seed: int = Field(default=1, ge=0)
    data: Data = Data()
    cleaning: Cleaning = Cleaning()
    measures: dict[str, MeasureSettings] = {}
    predictors: Predictors = Predictors()
    analysis: Analysis = Analysis()
    models: list[Model] = []
    labels: dict[str, str] = {}
    effects: Effects | None = None
    replication: Replication | None = None
    scoreboard: Scoreboard | None = None


@dataclass
class Study:
    """A study file, where its files are, and how to run it. `inputs` collects what it reads."""

    spec: StudyFile
    path: Path
    output: Output
    data_folder: Path | None = None
    jobs: int = 1
    inputs: dict[str, Path] = field(default_factory=dict)

    def find(self, name: str, shown_as: str | None = None) -> Path:
        """`shown_as` stands in the report for a name that may be a reader's."""
        places = [folder / name for folder in (self.data_folder, self.path.parent) if folder]
        if not (found := next((place for place in places if place.exists()), None)):
            hint = (
                ""
                if self.data_folder
                else " If the data are elsewhere, give their folder with --data."
            )
            raise InputError(f"{self.path}: no file {' or '.join(map(str, places))}.{hint}")
        self.output.protect(found)
        label = shown_as or (Path(name).name if Path(name).is_absolute() else name)
        while self.inputs.setdefault(label, found) != found:
            label += " (another)"
        return found

    def reading_times(self) -> list[Path]:
        names = self.spec.data.reading_times
        return [self.find(name, f"reading times {at}") for at, name in enumerate(names, 1)]

    def stimuli(self) -> list[Path]:
        """They too may come from one reader's export."""
        names = self.spec.data.stimuli
        return [self.find(name, f"stimuli {at}") for at, name in enumerate(names, 1)]

    def find_inputs(self) -> None:
        """Before anything is written, even to the cache."""
        effects = self.spec.effects
        self.output.protect(self.path)
        self.reading_times()
        self.options()
        self.stimuli()
        if effects and effects.ordinary_times:
            self.find(effects.ordinary_times)
        for name in self.spec.scoreboard.files() if self.spec.scoreboard else ():
            self.find(name)

    def options(self) -> dict[str, Any]:
        """For `predict`."""
        given = self.spec.predictors.model_dump(exclude_none=True)
        paths = {key: self.find(value) for key, value in given.items() if KINDS.get(key) == "path"}
        return (
            given
            | paths
            | {"sources": {name: self.find(file) for name, file in given["sources"].items()}}
        )


def _toml_hint(text: str, error: str) -> str:
    """Slips that the eye misses: pasted curly quotes and no-break spaces, and Windows paths."""
    if place := re.search(r"line (\d+), column (\d+)", error):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f" Retype the {unicodedata.name(found, 'character').lower()} there."
    return " Write a path with / in place of \\." if "\\" in error or "hex" in error else ""


def checked(kind: type[S], given: dict[str, Any], source: object) -> S:
    try:
        return kind.model_validate(given)
    except ValidationError as errors:
        first = errors.errors()[0]
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        where = f"{source}, {place}" if place else source
        raise InputError(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def read_study(path: Path) -> StudyFile:
    text = read_text(path)
    try:
        raw = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = _toml_hint(text, str(error))
        raise InputError(f"{path}: not valid TOML. {error}.{hint}") from None
    if isinstance(version := raw.get("format"), int) and version > STUDY_FORMAT:
        raise InputError(f"{path} has study format {version}. Upgrade gardenpath to run it.")
    spec = checked(StudyFile, raw, path)
    data = spec.data
    if data.simulate and data.reading_times:
        raise InputError(
            f"{path}: now that there are reading_times, delete the line with simulate."
        )
    if isinstance(data.between, dict) and [len(v) > 1 for v in data.between.values()] not in (
        [],
        [True],
    ):
        raise InputError(
            f'{path}: between is one factor: a column of the stimuli, as "load", or groups of '
            'readers, as { group = ["L1", "L2"] }.'
        )
    if data.simulate and not data.stimuli:
        raise InputError(f"{path}: simulate needs stimuli.")
    if not (data.simulate or data.reading_times or spec.replication or spec.scoreboard):
        raise InputError(
            f"{path}: [data] needs reading_times, or simulate with a number of readers."
        )
    if spec.scoreboard:
        unused = raw.keys() & {
            "cleaning",
            "measures",
            "analysis",
            "models",
            "effects",
            "replication",
        }
        if unused := unused | data.model_fields_set - {"credit", "restricted"}:
            raise InputError(
                f"{path}: a [scoreboard] makes no use of '{min(unused)}'. Remove it, or give it a "
                "study of its own."
            )
    if spec.measures and spec.analysis.response:
        raise InputError(
            f"{path}: with [measures], each measure has its own response. Move the line with "
            "response from [analysis] to the measure that it is for."
        )
    if len({model.name for model in spec.models}) < len(spec.models):
        raise InputError(f"{path}: two models have the same name. Rename one.")
    return spec
