"""Linger's .dat files: subject, experiment, item, condition, position, word, region, time."""

import re

from gardenpath.reading.recorder import Recorder, phrase


def is_linger(head: str) -> bool:
    return bool(
        re.match(
            r"\s*(\S+[ \t]+){2}\d+[ \t]+\S+[ \t]+(\d+|\?)([ \t]+\S+){2}[ \t]+-?\d+[ \t]*\n", head
        )
    )


def read_linger(text: str, out: Recorder) -> None:
    lines, reader = text.split("\n"), None
    for line, row in enumerate(lines, 1):
        if not (fields := row.split()):
            continue
        if len(fields) != 8:
            raise out.fail(
                line, f"{len(fields)} fields, but Linger writes 8. The line may be cut short."
            )
        subject, experiment, item, condition, position, word, region, time = fields
        if subject != reader:
            out.reader()
            reader = subject
        key = (experiment, item, condition)
        if position == "?":
            out.question(region, key)
        elif line == len(lines):
            raise out.fail(
                line,
                "the line has no end, so its time may be cut short. If it is whole, add a line "
                "break.",
            )
        else:
            # Each experiment numbers its items from 1.
            labels = {"subject": subject, "experiment": experiment, "item": f"{experiment}_{item}"}
            labels["condition"] = experiment if condition == "-" else condition
            out.word(line, key, position, phrase(word), time, labels)
