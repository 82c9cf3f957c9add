"""P(form | word) and P(frame | verb), from parsed text with VerbNet and WordNet as priors."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from gardenpath.english.tags import (
    CONTENT_NOUN,
    DAY,
    DAYS,
    FORMS,
    FRAMES,
    PASSIVE,
    PASSIVE_FRAMES,
    frame_of,
    subordinator_tag,
    word_tag,
)
from gardenpath.english.tokens import plain_form
from gardenpath.syntax.lexicon import signature
from gardenpath.training.store import save_table

BASIC_FRAMES = ["intransitive", "prepositional", "object"]
PRIOR_WEIGHT = 6.0  # in tokens
UNLISTED = 0.02  # prior odds of a frame that VerbNet does not give the verb
PARSER_NOISE = 0.004  # share of a verb's tokens that get some frame by mistake
BASIC_NOISE = 0.04  # and one of the basic frames
CLAUSE_FRAMES = ["clause", "object_clause"]
CLAUSE_NOISE, DOUBTED = 0.015, 0.2  # a smaller share of these is scaled down so far
WELL_KNOWN = 15  # tokens
DITRANSITIVE = 0.03  # share of two objects from which a verb has that frame in full
RAREST_FRAME = 5e-4
TAGGER_NOISE = 0.012  # share of a word's tokens taken for a noun or adjective by mistake
RAREST_TAG = 2e-3  # of a word's tokens: a rarer tag fills the chart and explains nothing
NOUN_USES = {
    "NN": ("NN", "NN.bare", "NN.modifier"),
    "NNS": ("NNS",),
    "NNP": ("NNP", "NNP.modifier"),
}
LEFT_TO_TREEBANK = {"CC", "MD", "TO", "POS", "HYPH", "XX", "ADD", "NFP", "_SP", "LS", "SYM", "EX"}
_VERBNET = {
    "": "intransitive",
    "PP": "prepositional",
    "NP": "object",
    "NP PP": "object",
    "NP NP": "two_objects",
    "S": "clause",
    "that S": "that_clause",
    "what S": "wh_clause",
    "how S": "wh_clause",
    "NP S": "object_clause",
    "NP that": "object_clause",
    "S_INF": "infinitive",
    "S_ING": "gerund",
    "NP S_INF": "object_infinitive",
    "NP to": "object_infinitive",
    "ADJ": "predicate",
    "NP ADJ": "object_predicate",
    "NP ADJP": "object_predicate",
}


def train_lexicon(text: pd.DataFrame, folder: Path) -> None:
    tokens = _tagged(text)
    frames = _frame_table(tokens[tokens["tag"].isin(FORMS)])
    save_table(frames.reset_index(), folder / "frames.tsv.gz")
    save_table(_word_table(tokens, frames), folder / "words.tsv.gz")


class Dependencies:
    """Questions about every token of parsed text at once."""

    def __init__(self, text: pd.DataFrame) -> None:
        self.head = text["head"].to_numpy()
        self.after_head = np.arange(len(text)) > self.head
        self._columns = {c: text[c].astype("category") for c in ("tag", "dep", "lemma")}

    def is_(self, column: str, values: str) -> np.ndarray:
        return self._columns[column].isin(values.split()).to_numpy()

    def count(self, children: np.ndarray) -> np.ndarray:
        return np.bincount(self.head[children], minlength=len(self.head))

    def has(self, dep: str, where: np.ndarray | bool = True) -> np.ndarray:
        return self.count(self.is_("dep", dep) & where) > 0

    def passive(self) -> np.ndarray:
        perfect = self.has("aux", self.is_("lemma", "have 've 'd")) & ~self.has("auxpass")
        active = perfect | self.is_("dep", "ROOT relcl") & self.has("nsubj")
        active |= self.is_("dep", "conj") & (perfect | self.is_("tag", "VBD"))[self.head]
        return self.is_("tag", "VBN") & (self.has("auxpass") | ~active)


def _tagged(text: pd.DataFrame) -> pd.DataFrame:
    """Each token with the tag that the treebank's annotation would give it."""
    d = Dependencies(text)
    word = text["word"].astype("category").map(plain_form).astype("str")
    word = word.mask(text["first"] & ~d.is_("tag", "NNP NNPS") & (word != "I"), word.str.lower())
    penn = text["tag"].mask(d.is_("tag", "NNP NNPS FW") & word.str.islower(), "NN")
    pairs = pd.MultiIndex.from_arrays([penn, word])
    codes, distinct = pairs.factorize()
    tag = np.array([word_tag(*pair) for pair in distinct], object)[codes]
    noun, verb = np.isin(tag, list(NOUN_USES)), d.is_("tag", " ".join(FORMS))
    modifier, adverbial = d.is_("dep", "compound nmod amod"), d.is_("dep", "npadvmod")
    tag[(tag == "NN") & ~modifier & ~adverbial & ~d.has("det poss")] = "NN.bare"
    tag[noun & modifier] += ".modifier"
    tag[noun & adverbial] += ".adverbial"
    tag[np.isin(tag, ["NN", "NN.bare"]) & word.isin(DAYS)] = DAY
    content = d.has("acl", d.has("mark", d.is_("lemma", "that")))
    tag[np.isin(tag, ["NN", "NN.bare"]) & content] = CONTENT_NOUN
    before_a_noun = np.append(d.is_("tag", "NN NNS NNP JJ VBG VBN CD")[1:], False)
    tag[(word == "his") & ~d.is_("dep", "poss") & ~before_a_noun] = "PRP"
    tag[np.isin(tag, ["RB", "RB.quantity"]) & ~d.after_head & d.is_("tag", "JJ JJR CD")[d.head]] = (
        "RB.degree"
    )
    # "That" is never a preposition, whatever the parser makes of it.
    marker = (d.is_("dep", "mark") | (word == "that").to_numpy(bool)) & d.is_("tag", "IN")
    tag[marker] = word[marker].map(subordinator_tag)
    passive = d.passive()
    tag[d.is_("tag", "VBN") & ~d.has("aux auxpass") & d.has("nsubj") & ~passive] = "VBD"
    tag[passive] = PASSIVE
    attributive = verb & d.is_("dep", "amod compound") & ~d.after_head
    tag[attributive] = [word_tag("JJ", participle) for participle in word[attributive]]
    tag[verb & d.is_("dep", "prep")] = "IN"
    auxiliary = verb & (d.is_("dep", "aux auxpass") & ~d.is_("lemma", "get") | d.is_("lemma", "be"))
    wordlike = word.str.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.,:']*").to_numpy(bool)
    keep = wordlike & ~auxiliary & ~d.is_("tag", " ".join(LEFT_TO_TREEBANK))
    keep &= text["tag"].str.match("[A-Z]").to_numpy(bool)
    lemma = text["lemma"].str.lower().where(np.isin(tag, FORMS), "")
    # A participle with no auxiliary is often a misread past tense, so its frame is not counted.
    sure = np.where(passive, d.has("auxpass"), ~_may_hide_an_object(d))
    columns = {"word": word, "tag": tag, "lemma": lemma, "frame": _frames(d, passive), "sure": sure}
    return pd.DataFrame(columns)[keep]


def _may_hide_an_object(d: Dependencies) -> np.ndarray:
    """The parser marks no gaps, so it takes these for intransitive: "a fence to mend", "hard to
    mend", "mend and paint the fence". They are left out with or without an object."""
    infinitive = d.has("aux", d.is_("tag", "TO")) & ~d.is_("tag", " ".join(FORMS))[d.head]
    relative = d.is_("dep", "relcl")
    return relative | relative[d.head] | infinitive | d.has("conj", d.is_("tag", " ".join(FORMS)))


def _frames(d: Dependencies, passive: np.ndarray) -> np.ndarray:
    nominal = ~d.is_("tag", "IN TO")
    wh = d.is_("tag", "WDT WP WRB")
    objects = d.count(d.is_("dep", "dobj dative") & nominal) + passive
    to = d.has("aux", d.is_("tag", "TO"))
    finite = d.is_("tag", "VBD VBZ VBP MD") | d.has("aux auxpass", d.is_("tag", "VBD VBZ VBP MD"))
    clause = d.is_("dep", "ccomp") & d.after_head
    small = clause & ~finite & d.has("nsubj nsubjpass")
    objects += (d.count(small) > 0) & (objects == passive)
    comma = np.append(d.is_("tag", ", : ``")[1:], False)
    that = d.has("mark", d.is_("lemma", "that"))
    asks = d.has("mark") & ~that | (d.count(wh) > 0) | (d.count(d.count(wh) > 0) > 0) & ~that
    kinds = {
        "C": d.count(clause & finite) > 0,
        "I": d.has("xcomp ccomp", to & d.after_head),
        "G": d.has("xcomp", d.is_("tag", "VBG")),
        "P": d.has("acomp attr oprd xcomp") | (d.count(small) > 0),
    }
    which = np.select(
        [d.count(clause & that) > 0, (d.count(clause & asks) > 0) | comma], [0, 1], default=2
    )
    rows = np.arange(len(objects))
    prepositional = np.append((d.is_("dep", "prep prt dative") & (d.head == rows - 1))[1:], False)
    kind = np.select(list(kinds.values()), range(4), default=4)
    table = [
        frame_of("N" * n + letter, name, follows) or ""
        for n in range(4)
        for letter in [*kinds, ""]
        for name in ("that_clause", "wh_clause", "clause")
        for follows in (False, True)
    ]
    return np.array(table, object)[
        ((objects.clip(max=3) * 5 + kind) * 3 + which) * 2 + prepositional
    ]


def _verbnet_frames() -> dict[str, set[str]]:
    """A member has its own class's frames and those of the classes above it."""
    from nltk.corpus import LazyCorpusLoader
    from nltk.corpus.reader import VerbnetCorpusReader

    verbnet = LazyCorpusLoader("verbnet3", VerbnetCorpusReader, r"(?!\.).*\.xml")
    listed: dict[str, set[str]] = defaultdict(set)
    agenda = [(verbnet.xml(name), set[str]()) for name in verbnet.fileids()]
    while agenda:
        element, frames = agenda.pop()
        for description in element.findall("FRAMES/FRAME/DESCRIPTION"):
            pattern = re.sub(r"[.-]\S+", "", description.get("primary")).split()
            if pattern[:2] == ["NP", "V"]:
                frames = frames | {_VERBNET.get(" ".join(pattern[2:4]), "")}
        for member in element.findall("MEMBERS/MEMBER"):
            listed[member.get("name")] |= frames | (
                {"clause"} if "that_clause" in frames else set()
            )
        agenda += [(subclass, frames) for subclass in element.findall("SUBCLASSES/VNSUBCLASS")]
    return listed


def _frame_table(verbs: pd.DataFrame) -> pd.DataFrame:
    """Rows by verb and voice. The verb "*" is the average one."""
    from lemminflect import getInflection
    from nltk.corpus import wordnet
    from wordfreq import zipf_frequency

    seen = verbs["lemma"].value_counts()
    lemmas = sorted(
        verb
        for verb in wordnet.all_lemma_names("v")
        if verb.isalpha() and verb != "be"
        if seen.get(verb, 0) > 1 or zipf_frequency(getInflection(verb, "VBD")[0], "en") > 1.7
    )
    sure = verbs[verbs["sure"]]
    active, passive = (
        pd.crosstab(part["lemma"], part["frame"]).reindex(lemmas, columns=FRAMES, fill_value=0)
        for part in (sure[sure["tag"] != PASSIVE], sure[sure["tag"] == PASSIVE])
    )
    listed = _verbnet_frames()
    licensed = np.array([[frame in listed[verb] for frame in FRAMES] for verb in lemmas])
    odds = np.where(licensed, 1, UNLISTED)
    odds[:, :3] = np.where(licensed[:, :3] | ~licensed.any(axis=1, keepdims=True), 1, 0.15)
    # A listed frame is expected to be as common as it is in the other verbs that list it.
    rates = active.div(active.sum(axis=1) + 1, axis=0)
    prior = odds * ((rates * licensed).sum() / licensed.sum(axis=0)).to_numpy()
    transitive = np.isin(list(FRAMES), PASSIVE_FRAMES)
    well_known = (active.sum(axis=1) >= WELL_KNOWN).to_numpy()[:, None]
    tables = {"active": _smoothed(active, prior, licensed, well_known)}
    # Passives are few, so the verb's active frames are the prior for them.
    shift = transitive * passive.sum().to_numpy() / active.sum().to_numpy()
    prior = tables["active"].to_numpy() * shift
    tables["passive"] = _smoothed(passive, prior, licensed, well_known=False, weight=4) * transitive
    # The parser gives many a passive an object, though the verb never has two in the active.
    tables["passive"]["two_objects"] *= (tables["active"]["two_objects"] / DITRANSITIVE).clip(
        upper=1
    ) ** 2
    for (voice, table), counts in zip(tables.items(), (active, passive), strict=True):
        table.loc["*"] = table.mean()
        table[(table < RAREST_FRAME) & ~table.columns.isin(BASIC_FRAMES)] = 0
        tables[voice] = table.div(table.sum(axis=1), axis=0).assign(tokens=counts.sum(axis=1))
    return pd.concat(tables, names=["voice", "verb"]).swaplevel().sort_index().fillna(0)


def _smoothed(
    counts: pd.DataFrame,
    prior: np.ndarray,
    licensed: np.ndarray,
    well_known: np.ndarray | bool,
    weight: float = 1,
) -> pd.DataFrame:
    rate = np.where(counts.columns.isin(BASIC_FRAMES), BASIC_NOISE, PARSER_NOISE)
    noise = (1 + rate * counts.sum(axis=1).to_numpy()[:, None]) * ~licensed
    # A frame that VerbNet does not list and that stays within the noise, in a verb seen often.
    ruled_out = (counts <= noise) & ~licensed & ~counts.columns.isin(BASIC_FRAMES)
    ruled_out &= well_known
    # The parser's favourite mistake is a complement clause, and VerbNet lists rare senses too.
    tokens = counts.sum(axis=1).to_numpy()[:, None]
    doubted = counts.columns.isin(CLAUSE_FRAMES) & (counts <= CLAUSE_NOISE * tokens) & well_known
    counts = (counts - noise).clip(lower=0.05 * counts)
    counts += PRIOR_WEIGHT * weight * prior / prior.sum(axis=1, keepdims=True)
    counts = counts.mask(doubted & (tokens > 1 / CLAUSE_NOISE), DOUBTED * counts).mask(ruled_out, 0)
    return counts.div(counts.sum(axis=1), axis=0)


def _word_table(tokens: pd.DataFrame, frames: pd.DataFrame) -> pd.DataFrame:
    total = tokens["word"].map(tokens["word"].value_counts())
    once = tokens[total == 1]
    unknown = once.assign(
        word=once["word"].map(signature), lemma=np.where(once["lemma"] == "", "", "*")
    )
    unknown = unknown.groupby(["word", "tag", "lemma"]).size().rename("count").reset_index()
    unknown = unknown[unknown["count"] >= 0.02 * unknown.groupby("word")["count"].transform("sum")]
    others = tokens[(total > 1) & (tokens["lemma"] == "")].groupby(["word", "tag", "lemma"]).size()
    others = others.rename("count").reset_index()
    noise = np.where(others["tag"].str.match("NN|JJ"), TAGGER_NOISE, TAGGER_NOISE / 10)
    seen = others["word"].map(tokens["word"].value_counts())
    others["count"] -= np.maximum(noise * seen, seen >= 2 * WELL_KNOWN)  # and then at least one
    others = others[others["count"] > 0]
    parts = [unknown, others, _dictionary_words(), _verb_forms(tokens, frames)]
    table = pd.concat(parts, ignore_index=True)
    share = table["count"] / table.groupby("word")["count"].transform("sum")
    table = table[(share > RAREST_TAG) | (table["lemma"] != "")]
    # A noun seen in one use may have any of them, and "by" may go where any preposition does.
    family = table["tag"].str.partition(".")[0].map(NOUN_USES).mask(table["word"].isin(DAYS))
    family = family.fillna(table["tag"].map({"IN.by": ("IN",), "IN.of": ("IN",)}))
    uses = table.assign(tag=family, count=0.02 * table["count"]).dropna().explode("tag")
    return pd.concat([table, uses]).groupby(["word", "tag", "lemma"])["count"].sum().reset_index()


def _dictionary_words() -> pd.DataFrame:
    """Half a token for each part of speech that WordNet gives a word in general use."""
    from lemminflect import getInflection
    from nltk.corpus import wordnet
    from wordfreq import top_n_list

    common = set(top_n_list("en", 60_000))
    rows = []
    for pos, tag in (("n", "NN"), ("a", "JJ"), ("r", "RB")):
        for word in sorted({n for s in wordnet.all_synsets(pos) for n in s.lemma_names()}):
            if word.isalpha() and word.islower() and len(word) > 2:
                forms = [
                    (word, word_tag(tag, word)),
                    *((w, "NNS") for w in getInflection(word, "NNS")[: pos == "n"]),
                ]
                rows += [(*form, "", 0.5) for form in forms if common & {word, form[0]}]
    return pd.DataFrame(rows, columns=["word", "tag", "lemma", "count"])


def _verb_forms(tokens: pd.DataFrame, frames: pd.DataFrame) -> pd.DataFrame:
    """Every inflection of every verb. Only as much passive as the verb is transitive."""
    from lemminflect import getInflection

    verbs = tokens[tokens["tag"].isin(FORMS)]
    counts = verbs.assign(word=verbs["word"].str.lower()).groupby(["word", "tag", "lemma"]).size()
    seen = counts.to_dict()
    usual = verbs["tag"].value_counts(normalize=True)
    tokens_of = frames["tokens"].to_dict()
    transitive = frames.xs("active", level="voice")[list(PASSIVE_FRAMES)].sum(axis=1).drop("*")
    rows = []
    for verb, share in transitive.items():
        total, passives = tokens_of[verb, "active"], tokens_of[verb, "passive"]
        for form in FORMS:
            spellings = getInflection(verb, form.partition(".")[0])
            for rank, word in enumerate(w for w in spellings if w.isalpha()):
                count, prior = seen.get((word, form, verb), 0), (2 + 0.01 * total) * usual[form]
                if form == PASSIVE:
                    attested = max(passives - PARSER_NOISE * total - 1, 0)
                    count = min(count, 1.5 * attested + share)
                    prior = min(2 + 0.25 * total, 25) * usual[form] * share * (share > 0.08)
                rows.append((word, form, verb, count + prior / (1 + 9 * rank)))
    table = pd.DataFrame(rows, columns=["word", "tag", "lemma", "count"])
    # Spellings that the inflection tables lack, such as British ones.
    extra = counts[counts > 2].rename("count").reset_index()
    common = extra["count"] > 0.1 * extra.groupby("word")["count"].transform("sum")
    listed = pd.MultiIndex.from_frame(extra[["word", "tag"]]).isin([row[:2] for row in rows])
    extra = extra[extra["lemma"].isin(transitive.index) & common & ~listed]
    return pd.concat([table[table["count"] > 0.01], extra[extra["word"].str.isalpha()]])
