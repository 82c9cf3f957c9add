"""The valence net (N&J Fig. 12): Verb → Frame, (Verb, Arg) → Fit, (Frame, Fit) → Interpretation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gardenpath.nets.batch import Floats, Node, last_marginals


@dataclass(frozen=True)
class Argument:
    """One place around the verb, for each case."""

    nouns: Sequence[str]
    filled: Floats  # [case, noun]: the probability that this noun stands there
    roles: Sequence[str]
    fit: Floats  # [case, noun, role], each from 0 to 1
    wanted: Sequence[str | None]  # [frame]: the role that it assigns, if any


def valence_nodes(
    frames: Mapping[str, str],
    frame: Floats,
    arguments: Sequence[Argument],
    unused: float = 1,
    verb: str = "the verb",
) -> list[Node]:
    """`frames` gives each frame's interpretation, and `frame` is P(frame | verb) by case.

    An interpretation holds if each argument fits the role that the frame gives it. One that is
    given no role passes with the fit `unused`. Roles exclude each other, so an argument's share
    out its fit, which scales every interpretation alike.
    """
    certain = np.array([[1.0, 0.0]])
    nodes = [
        Node("Verb", [verb, "another verb"], certain),
        Node("Frame", [*frames], np.stack([frame, frame], 1), ["Verb"]),
    ]
    holds = np.ones(len(frames))
    for at, argument in enumerate(arguments, 1):
        fit = argument.fit / len(argument.roles)
        fit = np.concatenate([fit, (1 - fit.sum(axis=2, keepdims=True)).clip(min=0)], axis=2)
        roles = [*argument.roles, "other"]
        nodes += [
            Node(f"Arg{at}", argument.nouns, argument.filled),
            Node(f"Fit{at}", roles, np.stack([fit, fit], 1), ["Verb", f"Arg{at}"]),
        ]
        passes = [
            [float(r == wanted) if wanted else unused / len(argument.roles) for r in roles]
            for wanted in argument.wanted
        ]
        holds = np.einsum("f...,fr->f...r", holds, passes)
    table = np.einsum("f...,fi->f...i", holds, np.eye(len(frames)))
    table = np.concatenate([table, 1 - holds[..., None]], axis=-1)
    parents = ["Frame", *(f"Fit{at}" for at in range(1, len(arguments) + 1))]
    return [*nodes, Node("Interpretation", [*frames.values(), "none"], table[None], parents)]


def frame_support(
    *voices: tuple[Mapping[str, str], Floats, Sequence[Argument], float],
) -> list[Floats]:
    """N&J eqs. 43–45: P(frame | verb) times its arguments' fits, by case and frame.

    Each voice has the arguments of `valence_nodes`, and they share their queries.
    """
    nets, scales = [], []
    for frames, frame, arguments, unused in voices:
        # In one order of size, so that the voices' tables have nearly one shape.
        nets.append(
            valence_nodes(frames, frame, sorted(arguments, key=lambda a: len(a.roles)), unused)
        )
        scales.append(math.prod(len(argument.roles) for argument in arguments))
    marginals = last_marginals(*nets, certain=["Verb"])
    return [found[:, :-1] * scale for found, scale in zip(marginals, scales, strict=True)]


def valence_support(frame: Floats, fits: Floats) -> Floats:
    """For cases that each fix a verb, its arguments and an interpretation.

    `frame` is P(a frame that the interpretation allows | verb), and each column of `fits` is
    P(the role that it assigns | verb, argument).
    """
    known = np.array([[1.0, 0.0]])
    arguments = [
        Argument(
            ["given", "other"], known, ["fits"], np.repeat(p, 2).reshape(-1, 2, 1), ["fits"] * 2
        )
        for p in fits.T
    ]
    frames = {"allowed": "this one", "not allowed": "another"}
    return frame_support((frames, np.column_stack([frame, 1 - frame]), arguments, 1))[0][:, 0]
