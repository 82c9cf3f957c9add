"""jsPsych's JSON or CSV, from the self-paced-reading and spr plugins or with one trial a word."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gardenpath.reading.recorder import Recorder, by_reader, standard_labels
from gardenpath.tables import read_table

_BUILT_IN = set(
    [
        "trial_type",
        "trial_index",
        "time_elapsed",
        "internal_node_id",
        "plugin_version",
        "stimulus",
        "response",
        "key_press",
        "results",
        "mode",
        "spr_words",
        "spr_rts",
        "spr_rts_total",
        "spr_sentence",
        "rt_word",
        "rt_sentence",
        "word_number",
    ]
)


def is_jspsych(head: str) -> bool:
    return "trial_index" in head and "trial_type" in head


def _rows(text: str, out: Recorder) -> Iterator[tuple[int, dict[str, Any]]]:
    if not text.lstrip().startswith(("[", "{")):
        table = read_table(out.path)
        yield from zip(table.index, table.to_dict("records"), strict=True)
        return
    # Servers often append each reader's array to one file.
    decoder, at, line = json.JSONDecoder(), 0, 1
    while start := re.compile(r"\S").search(text, at):
        try:
            data, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise out.fail(
                error.lineno, f"the JSON is broken ({error.msg}). The file may be cut short."
            ) from None
        for row in (
            data.get("trials", [data])
            if isinstance(data, dict)
            else data
            if isinstance(data, list)
            else [data]
        ):
            if not isinstance(row, dict):
                raise out.fail(line, "this is not a list of jsPsych trials.")
            yield line, row
        line, at = line + text.count("\n", at, end), end


def _segments(row: dict[str, Any]) -> list[tuple[Any, Any]]:
    """Both plugins first time the masked sentence, before any word shows."""

    def array(name: str) -> list:
        return json.loads(row[name]) if isinstance(row[name], str) else row[name]

    if "spr_words" in row:
        pairs = list(zip(array("spr_words"), array("spr_rts"), strict=True))
    else:
        pairs = [(result["segment"], result["rt"]) for result in array("results")]
    return pairs if pairs and str(pairs[0][0] or "").strip("_ ") else pairs[1:]


def read_jspsych(text: str, out: Recorder) -> None:
    for count, (line, row, subject) in enumerate(by_reader(_rows(text, out), out)):
        labels = standard_labels(row, _BUILT_IN) | subject
        position = row.get("word_number", row.get("position"))
        if "spr_words" in row or "results" in row and row.get("trial_type") == "spr":
            try:
                segments = _segments(row)
            except (ValueError, TypeError, LookupError):
                raise out.fail(line, "the trial's words and times do not pair up.") from None
            for word, rt in segments:
                out.word(line, count, None, word, rt, labels)
        elif "word" in row or position is not None and "stimulus" in row:
            word = row.get("word") or re.sub("<[^>]*>", "", str(row.get("stimulus", ""))).strip()
            # The older plugin logs a trial's own data with its last word only.
            key = "words" if position is not None else (labels.get("item"), labels.get("condition"))
            out.word(line, key, position, word, row.get("rt_word", row.get("rt")), labels)
            out.trials[-1].update({k: v for k, v in labels.items() if k not in out.trials[-1]})
        elif "correct" in row:
            out.question(row["correct"])
