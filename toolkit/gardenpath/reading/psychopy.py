"""PsychoPy Builder's wide text file. Times are in seconds, under `COMPONENT.rt`."""

import re
from collections.abc import Mapping

from gardenpath.errors import InputError
from gardenpath.reading.recorder import Recorder, by_reader, standard_labels
from gardenpath.tables import read_table


def is_psychopy(head: str) -> bool:
    return bool(re.search(r"\.this(N|TrialN|RepN)\b|psychopyVersion", head.partition("\n")[0]))


def read_psychopy(out: Recorder, columns: Mapping[str, str]) -> None:
    """One row a word, or one row a sentence with every key press stored."""
    table = read_table(
        out.path, rename={"key.rt" if k == "rt" else k: v for k, v in columns.items()}
    )
    text = next((name for name in ("word", "sentence") if name in table), None)
    if text is None:
        raise InputError(
            f"{out.path}: no column 'word' or 'sentence'. Name yours with --columns word=NAME."
        )
    filled = table.loc[table[text].notna()].filter(regex=r"\.rt$")
    presses = filled.apply(lambda column: column.dropna().astype(str).str.count(",").add(1).sum())
    if "rt" not in columns and (presses.empty or (presses == presses.max()).sum() > 1):
        raise InputError(
            f"{out.path}: cannot tell which column times the words. Give --columns rt=NAME."
        )
    timer = "key.rt" if "rt" in columns else str(presses.idxmax())
    answers = [name for name in table.columns if name.endswith(".corr") and name[:-5] != timer[:-3]]
    technical = {name for name in table.columns if "." in name or name in ("notes", "date")}
    loops = [name for name in table.columns if name.endswith(".thisN")]
    # The words' own loop is the one whose count changes most often.
    changes = table.loc[table[timer].notna(), loops].pipe(lambda t: t != t.shift()).sum()
    counter = changes.idxmax() if len(loops) > 1 else "position"
    for line, row, subject in by_reader(
        zip(table.index, table.to_dict("records"), strict=True), out
    ):
        labels = standard_labels(row, technical) | subject
        times = [
            1000 * out.number(line, t, "time")
            for t in re.findall(r"[^\[\], ]+", str(row.get(timer, "")))
        ]
        if times and "word" in row:
            key = (labels.get("item"), labels.get("condition"), row.get("sentence"))
            out.word(
                line,
                key,
                row.get("position", row.get(counter)),
                row["word"],
                round(times[0], 3),
                labels,
            )
        elif times and text == "sentence" and text in row:
            words = row["sentence"].split()
            if len(times) - len(words) not in (0, 1):
                raise out.fail(line, f"{len(times)} key presses for {len(words)} words.")
            # Presses are timed from the routine's start. A spare one uncovers the first word.
            clock = [0, *times][-len(words) - 1 :]
            for word, start, end in zip(words, clock, clock[1:], strict=False):
                out.word(line, line, None, word, round(end - start, 3), labels)
        for name in answers:
            out.question(row.get(name))
