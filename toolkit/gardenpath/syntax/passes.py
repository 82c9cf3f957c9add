"""A chart's memory, and the forward and backward passes over one sentence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.syntax.actions import Actions
from gardenpath.syntax.backward import Beliefs, add_beliefs
from gardenpath.syntax.chart import Agenda, Emissions, Sums, forward
from gardenpath.syntax.flow import FOUND, HORIZON, Flow, empty_flow, take_in
from gardenpath.syntax.forest import EDGE, NODE, NODES, OLDEST, RECORD, Forest, ForestFull, kernel
from gardenpath.syntax.grammar import Grammar, Tables


@kernel
def _interpret(
    g: Tables,
    actions: Actions,
    lexicon: Emissions,
    f: Forest,
    a: Agenda,
    flow: Flow,
    words: NDArray[np.int64],
    asked: NDArray[np.bool_],
    out: NDArray[np.float64],
    beliefs: Beliefs,
) -> int:
    flow.used[:] = 1
    for k in range(len(words)):
        fresh = f.used[NODES] if k else 0
        if forward(g, lexicon, f, a, words, out, k, k + 1) == k:
            return k
        take_in(f, flow, fresh)
        if k >= HORIZON:
            f.used[OLDEST] = f.column[k - HORIZON + 1, 1]
        add_beliefs(actions, f, flow, k, asked[k], beliefs)
    return len(words)


@dataclass
class Chart:
    """Working memory for one grammar, reused from sentence to sentence. Not for two threads."""

    grammar: Grammar
    emissions: Emissions
    cutoffs: tuple[float, float] = (1e-15, 1e-15)  # as `Flow` has them
    longest: int = 0
    capacity: int = 1 << 21  # untouched memory costs nothing

    def _allocate(self) -> None:
        columns, states = self.longest + 2, len(self.grammar.tables.states)
        symbols = len(self.grammar.symbols)

        def zeros(*shape: int) -> NDArray[np.uint32]:
            return np.zeros(shape, np.uint32)

        self.forest = Forest(
            np.zeros(self.capacity, NODE),
            np.empty(self.capacity * 4, EDGE),
            np.zeros(4, np.uint32),
            np.zeros((columns, 2), np.int64),
            zeros(columns, symbols),
            zeros(columns, len(self.grammar.tags)),
            zeros(symbols),
        )
        widest = max(symbols, states)
        self._agenda = Agenda(
            zeros(columns, symbols, 2),
            zeros(columns, states),
            Sums(zeros(columns, states), zeros(columns, states + 1)),
            Sums(zeros(4, widest), zeros(4, widest + 1)),
            zeros(states),
            np.zeros(symbols, np.bool_),
            np.zeros(states, np.bool_),
            np.zeros(states),
            np.zeros(symbols),
            np.zeros((columns, symbols)),
        )
        self._flow = empty_flow(self.forest, *self.cutoffs)

    def _run(self, work: Callable[[], int], length: int, record: bool) -> int:
        if length > self.longest:
            self.longest = max(2 * length, 32)
            self._allocate()
        while True:
            self.forest.used[RECORD], self.forest.column[:] = record, 0
            try:
                return work()
            except ForestFull:
                self.capacity *= 2
                self._allocate()

    def parse(self, words: NDArray[np.int64], whole: bool = False) -> NDArray[np.float64]:
        """For each word, P(word | prefix), P(one of its tags | prefix), the fallback's share,
        and what the open rules are expected to owe after it.

        The result stops short at a word that no analysis allows. With `whole`, the sentence is
        also completed, and its forest is kept.
        """
        out, tables = np.empty((len(words), 4)), self.grammar.tables

        def work() -> int:
            last = len(words) + whole
            return forward(tables, self.emissions, self.forest, self._agenda, words, out, 0, last)

        return out[: self._run(work, len(words), record=whole)]

    def interpret(
        self,
        words: NDArray[np.int64],
        asked: NDArray[np.bool_],
        classes: NDArray[np.int64],
        tags: NDArray[np.float64],
    ) -> tuple[NDArray[np.float64], NDArray[np.void]]:
        """As `parse`, and also the links that the prefix up to each `asked` word may have.

        tags[k, d, c] gets P(word k's tag has class c | the words to k + d).
        """
        out, grammar = np.empty((len(words), 4)), self.grammar

        def work() -> int:
            tags[:] = 0
            chart = self.forest, self._agenda, self._flow
            beliefs = Beliefs(classes, tags)
            return _interpret(
                grammar.tables, grammar.actions, self.emissions, *chart, words, asked, out, beliefs
            )

        read = self._run(work, len(words), record=True)
        return out[:read], self._flow.found[1 : self._flow.used[FOUND]].copy()
