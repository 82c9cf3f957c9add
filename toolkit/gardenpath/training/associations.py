"""Which nouns go with a head and its preposition."""

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import softplus

from gardenpath.semantics.modifiers import Rows
from gardenpath.training.word_features import network, optimiser_for

RANK = 64
# Each step draws GROUPS prepositions, and for each of them BLOCKS blocks of BLOCK phrases.
STEPS, GROUPS, BLOCKS, BLOCK = 600, 16, 4, 64
NOISE = 8  # what the other nouns of a block weigh, against the true one


class Association(nn.Module):
    """A head's vector × its relation's matrix × a noun's vector. A last 1 makes room for biases."""

    def __init__(self, rows: Rows, features: np.ndarray) -> None:
        super().__init__()
        self.first_verb, self.features = rows.first_verb, torch.tensor(features)
        self.nouns, self.verbs = network(RANK - 1, 0.15), network(RANK - 1, 0.15)
        self.shared = nn.Parameter(0.1 * torch.eye(RANK).repeat(2, 1, 1))
        self.own = nn.Parameter(torch.zeros(len(rows.prepositions), 2, RANK, RANK))

    def vectors(self, words: torch.Tensor) -> torch.Tensor:
        distinct, back = words.unique(return_inverse=True)
        nouns, verbs = distinct[distinct < self.first_verb], distinct[distinct >= self.first_verb]
        found = torch.cat([self.nouns(self.features[nouns]), self.verbs(self.features[verbs])])
        return nn.functional.embedding(back, nn.functional.pad(found, (0, 1), value=1))

    def relations(self) -> torch.Tensor:
        return self.shared + 0.5 * self.own

    def forward(
        self, head: torch.Tensor, preposition: torch.Tensor, noun: torch.Tensor
    ) -> torch.Tensor:
        """Within each block, which has one preposition, every head against every noun."""
        heads, nouns = self.vectors(torch.stack([head, noun]))
        as_noun, as_verb = (heads @ matrix for matrix in self.relations()[preposition].unbind(1))
        return torch.where(head[..., None] >= self.first_verb, as_verb, as_noun) @ nouns.mT


def associations(
    rows: Rows, features: np.ndarray, sources: list[tuple[pd.DataFrame, float]]
) -> dict[str, np.ndarray]:
    """Noise-contrastive estimation (Gutmann & Hyvärinen 2010).

    Telling a head's own noun from the others that follow the same preposition in the same source
    makes the score log P(noun | head, preposition) − log P(noun | preposition).
    """
    pools, shares = [], []
    for table, share in sources:
        sizes = table.groupby("preposition")["weight"].sum() ** 0.6
        shares += list(share * sizes / sizes.sum())
        for preposition, group in table.groupby("preposition"):
            totals = group["weight"].to_numpy().cumsum()
            pools.append((preposition, group[["head", "noun"]].to_numpy(), totals))
    model, rng = Association(rows, features), np.random.default_rng(0)
    optimiser, schedule = optimiser_for(list(model.parameters()), STEPS)
    for _ in range(STEPS):
        chosen = [pools[at] for at in rng.choice(len(pools), GROUPS, p=shares)]
        drawn = [
            pairs[np.searchsorted(totals, rng.random(BLOCKS * BLOCK) * totals[-1])]
            for _, pairs, totals in chosen
        ]
        head, noun = torch.tensor(np.array(drawn)).unbind(2)
        preposition = torch.tensor([pool[0] for pool in chosen]).repeat_interleave(BLOCKS)
        odds = model(head.reshape(-1, BLOCK), preposition, noun.reshape(-1, BLOCK)) - np.log(NOISE)
        true = odds.diagonal(dim1=1, dim2=2)
        noise = (softplus(odds).sum(dim=2) - softplus(true)) / (BLOCK - 1)
        optimiser.zero_grad()
        (softplus(-true) + NOISE * noise).mean().backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        vectors, scales = _as_bytes(model.eval().vectors(torch.arange(len(features))).numpy())
        relations, relation_scales = _as_bytes(model.relations().reshape(-1, RANK * RANK).numpy())
    return {
        "vectors": vectors,
        "scales": scales,
        "relations": relations.reshape(-1, RANK, RANK),
        "relation_scales": relation_scales,
    }


def _as_bytes(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = np.abs(table).max(axis=1) / 127
    return np.round(table / scale[:, None]).astype(np.int8), scale.astype(np.float32)
