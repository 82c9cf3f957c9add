"""Commands that rebuild a bundled model, or train one's own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gardenpath.cli.app import SETTINGS, Columns, app, argument, option, pairs
from gardenpath.errors import InputError
from gardenpath.files import refuse_overwrite

train = typer.Typer(help="Rebuild a bundled model, or train your own.", **SETTINGS)
app.add_typer(train, name="train")
Folder = Annotated[Path, option("The folder to write the model to.", "--output", "-o")]
Cache = Annotated[Path, option("A folder for the parsed text and other slow steps.")]
CACHE = Path(".gardenpath")


@contextmanager
def _resources() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"Training needs {error.name}. Install the extra [train].") from None
    except (LookupError, OSError) as error:
        if "nltk" not in str(error).lower() and "E050" not in str(error):
            raise
        raise InputError(
            "Training needs NLTK's corpora and spaCy's en_core_web_lg: see docs/models.md."
        ) from None


@train.command()
def grammar(
    treebank: Annotated[Path, argument("A file of Penn brackets, or a folder of them.")],
    output: Folder = Path("grammar"),
    hold_out: Annotated[
        bool,
        option("Leave out every tenth tree, and print F1 and perplexity on those.", "--hold-out"),
    ] = False,
) -> None:
    """A PCFG for --grammar."""
    from gardenpath.training.evaluate import evaluate
    from gardenpath.training.grammar import train_grammar
    from gardenpath.training.treebank import read_treebank

    refuse_overwrite(output, [treebank])
    trees = read_treebank(treebank)
    train_grammar([tree for at, tree in enumerate(trees) if at % 10 or not hold_out], output)
    if hold_out:
        print(json.dumps(evaluate(output, trees[::10])))


@train.command()
def lexicon(output: Folder, cache: Cache = CACHE) -> None:
    """Forms, frames, lemmas and bigrams, from NLTK's texts parsed by spaCy."""
    from gardenpath.training.bigrams import train_bigrams
    from gardenpath.training.corpus import parsed_text
    from gardenpath.training.lemmas import train_lemmas
    from gardenpath.training.lexicon import train_lexicon

    refuse_overwrite(output, [cache])
    with _resources():
        text = parsed_text(cache)
        train_lexicon(text, output)
        train_lemmas(text, output / "lemmas.tsv.gz")
        train_bigrams(text, output / "bigrams.npz")


@train.command()
def roles(
    annotations: Annotated[
        Path | None,
        argument("A table of verb, sense, function, role and noun. Default: FrameNet 1.7."),
    ] = None,
    output: Folder = Path("roles"),
) -> None:
    """Padó, Keller & Crocker's role model, for `plausibility --model`."""
    from gardenpath.training.roles import train_roles

    refuse_overwrite(output, [annotations])
    with _resources():
        train_roles(output, annotations)


@train.command()
def plausibility(
    ratings: Annotated[Path, argument("A folder with mcrae.csv, pado.csv and sp-10k.csv.")],
    output: Folder,
    cache: Cache = CACHE,
) -> None:
    """The default plausibility model. Prints its cross-validated correlations."""
    from gardenpath.training.corpus import parsed_text
    from gardenpath.training.fit_features import gather_evidence
    from gardenpath.training.plausibility import read_ratings, train_plausibility

    refuse_overwrite(output, [ratings, cache])
    table = read_ratings(ratings)
    with _resources():
        print(
            json.dumps(
                train_plausibility(gather_evidence(parsed_text(cache), cache), table, output)
            )
        )


@train.command()
def modifiers(
    output: Folder,
    cache: Cache = CACHE,
    treebank: Annotated[
        Path | None,
        option("Print how well the tables attach the phrases of these trees, less every tenth."),
    ] = None,
) -> None:
    """Heads' preferences for prepositions, and for the nouns that follow them."""
    from gardenpath.semantics.modifiers import load_modifiers
    from gardenpath.training.attachments import evaluate_attachments
    from gardenpath.training.corpus import parsed_text
    from gardenpath.training.modifiers import train_modifiers
    from gardenpath.training.treebank import read_treebank

    refuse_overwrite(output, [cache, treebank])
    trees = read_treebank(treebank) if treebank else []
    with _resources():
        train_modifiers(parsed_text(cache), cache, output)
    if trees:
        used = [tree for at, tree in enumerate(trees) if at % 10]
        print(evaluate_attachments(load_modifiers(output), used).round(3).to_json(orient="index"))


@train.command()
def sources(
    treebank: Annotated[Path, argument("A file of Penn brackets, or a folder of them.")],
    output: Folder,
) -> None:
    """The sources' weights. Prints accuracy and log loss on held-out trees."""
    from gardenpath.tables import write_table
    from gardenpath.training.sources import train_sources
    from gardenpath.training.treebank import read_treebank

    refuse_overwrite(output, [treebank])
    write_table(train_sources(read_treebank(treebank), output), None)


@train.command()
def gender(output: Folder) -> None:
    """Nouns' and names' gender and animacy."""
    from gardenpath.training.gender import train_gender

    with _resources():
        train_gender(output)


@train.command()
def linking(
    reading_times: Annotated[Path, argument("Times by word.")],
    stimuli: Annotated[Path, argument("Their sentences.")],
    output: Folder = Path("linking"),
    columns: Columns = None,
    effects: Annotated[
        tuple[Path, Path] | None,
        option("Effects by item and their stimuli, to set the cost of repairs."),
    ] = None,
    contrast: Annotated[
        tuple[str, str, str], option("The stimuli's column, and its harder and easier level.")
    ] = ("ambiguity", "ambiguous", "unambiguous"),
    with_lm: Annotated[bool, option("Count GPT-2's surprisal too. Needs the extra [lm].")] = False,
) -> None:
    """The linking function behind predicted_ms, for --linking."""
    from gardenpath.pipeline import predict
    from gardenpath.predictors.linking import OURS, WITH_LM, needs
    from gardenpath.reading.effects import match_effects
    from gardenpath.reading.raw import Layout, read_times
    from gardenpath.training.linking import (
        fit_to_effects,
        fit_to_times,
        save_linking,
        with_mean_times,
    )

    refuse_overwrite(output, [reading_times, stimuli, *(effects or ())])
    costs = WITH_LM if with_lm else OURS
    times = read_times(reading_times, Layout(columns=pairs(columns, "--columns")))
    function = fit_to_times(
        with_mean_times(predict(stimuli, predictors=needs(*costs)), times), costs
    )
    if effects:
        words = predict(effects[1], predictors=needs(*costs))
        matched = match_effects(words, effects[0], contrast[0], contrast[1:])
        function = fit_to_effects(function, words, matched)
    save_linking(function, output)


@train.command()
def weights(
    completions: Annotated[
        Path, argument("Sources' support and `completions`, by word and interpretation.")
    ],
) -> None:
    """Source weights from sentence completions, printed as --weights takes them."""
    from gardenpath.predictors.by_hand import fit_weights

    print(",".join(f"{name}={weight:.3f}" for name, weight in fit_weights(completions).items()))
