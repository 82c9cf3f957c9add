"""Split a tree's labels so that the grammar read off it is tight.

Verb phrases carry their form and verbs their frame, subjects their number, and clauses their kind.
A relative clause or question threads a gap, `/NP`, down to the place that lacks a noun phrase.
Traces are not used, since not every treebank has them.
"""

from itertools import pairwise

from gardenpath.english.tags import DAYS, PASSIVE, frame_of, inflection, subordinator_tag, word_tag
from gardenpath.training.noun_phrases import label_noun_phrase
from gardenpath.training.treebank import PUNCTUATION, Node

VERBS = ("VB", "VBD", "VBZ", "VBP", "VBG", "VBN")
HEADS = (*VERBS, "MD", "TO")
FINITE = ("sg", "pl", "past")
ADVERBIAL = {"ADV", "TMP", "PRP", "MNR", "LOC", "EXT", "VOC", "DIR"}
BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'m", "'re", "'s", "ai"}
HAVE = {"have", "has", "had", "having", "'ve", "'d"}
DO = {"do", "does", "did"}
REDUCED = "VP.reduced"
CLAUSES = ("S", "SQ", "SINV", "SBARQ")


def annotate(root: Node) -> Node:
    """Label every node, in place."""
    top = root.children[0]
    while len(top.children) > 1 and top.children[-1].category == ".":
        root.children.insert(1, top.children.pop())
    # Not every treebank marks these as adverbial.
    for phrase in (c for node in root.walk() if node.category == "VP" for c in node.children):
        if phrase.category == "NP" and phrase.leaves()[-1].word.lower() in DAYS:
            phrase.functions |= {"TMP"}
    _label(root, root)
    return root


def _label(node: Node, parent: Node) -> None:
    if node.word:
        node.label = node.label or _word_label(node, parent)
        return
    if node.category == "VP":
        _label_verb_phrase(node, parent)
    elif node.category in CLAUSES:
        _label_clause(node, parent)
    elif node.category == "SBAR":
        _label_subordinate(node, parent)
    elif node.category == "NP":
        adverbial = node.functions & ADVERBIAL and not node.role and parent.category != "PP"
        label_noun_phrase(node, bool(adverbial), _has_content_clause(node))
        # Straight after a noun it is nearly always a name: "the poet Burns".
        if node.label == "NP" and [c.category for c in parent.children[:2]] == ["NPB", "NP"]:
            node.label = "NP.apposed" if parent.children[1] is node else node.label
    elif node.category == "PP":
        opener = node.children[0].word.lower()
        node.label = f"PP.{opener}" if opener in ("of", "by") and not node.gap else "PP"
        node.broken |= all(child.word for child in node.children) and not node.gap
    elif node.category in ("ADJP", "ADVP") and parent.category in ("NPB", "ADJP"):
        node.label = f"{node.category}.before"
    elif node.category == "ADVP" and _is_quantity(node.leaves()[0]):
        node.label = "ADVP.quantity"
    elif node.category == "WHADVP" and node.children[0].word.lower() in ("when", "whenever"):
        node.label = "WHADVP.when"
    elif node.category == "WHNP" and node.leaves()[0].word.lower() in ("that", "whose", "what"):
        node.label = f"WHNP.{node.leaves()[0].word.lower()}"
    elif node.category == "WHNP" and parent.label == "SBAR.relative":
        node.label = "WHNP.relative"
    elif node.category == "ADJP" and parent.category == "NP":
        node.label = "ADJP.after"
    else:
        node.label = node.label or node.category
    node.broken |= any(_runs_on(*pair) for pair in pairwise(node.children))
    for child in node.children:
        _label(child, node)
    if node.gap:
        node.label += "/NP"


def _has_content_clause(noun_phrase: Node) -> bool:
    """As in "the fact that she left", where no noun is missing from the clause."""
    second = noun_phrase.children[-1]
    return second.category == "SBAR" and _subordinate_kind(second, noun_phrase) == "that"


def _is_quantity(leaf: Node) -> bool:
    return word_tag(leaf.category, leaf.word) in ("RB.quantity", "RBR")


def _runs_on(first: Node, second: Node) -> bool:
    """With nothing to join them, any verb or subject could follow a finished clause."""
    if first.category == "S" and second.role == "subject":
        return _clause_form(first) in FINITE
    return first.category == second.category == "VP"


def _word_label(node: Node, parent: Node) -> str:
    tag, word = node.category, node.word.lower()
    if tag in VERBS:
        if parent.category in ("SQ", "SINV") and (auxiliary := _auxiliary(node, True)):
            return auxiliary
        # A participle before a noun or in a fixed phrase assigns no roles.
        parent.broken |= tag not in ("VBG", "VBN") or parent.category in CLAUSES
        return "IN" if parent.category == "PP" else word_tag("JJ", word)
    if tag == "CC":
        joined = {"NP": "CC.NP", "NPB": "CC.NP", "VP": "CC.VP", "S": "CC.S"}
        return joined.get(parent.category, "CC") if parent.children[0] is not node else "CC.first"
    if tag == "TO" and parent.category != "VP":
        return "IN"
    if tag == "IN" and parent.category == "SBAR":
        return subordinator_tag(word)
    if tag.startswith("NN") and parent.category in ("NML", "ADJP", "QP"):
        return f"{word_tag(tag, word)}.modifier"
    if tag == "RB" and parent.category in ("ADJP", "QP") and parent.children[-1] is not node:
        return "RB.degree"
    return word_tag(tag, word)


def _auxiliary(verb: Node, before_verb: bool) -> str | None:
    word = verb.word.lower()
    name = "BE" if word in BE else "HAVE" if word in HAVE else "DO" if word in DO else None
    if name == "BE" or name and before_verb:
        return f"{name}.{inflection(verb.category, word)}"
    return None


def _head(phrase: Node) -> Node | None:
    first = phrase.child(*HEADS, "VP")
    return first if first and first.word else None


def _form(phrase: Node, parent: Node) -> str:
    """A verb phrase's form, which for a participle depends on the auxiliary above it."""
    verb = _head(phrase)
    if verb is None:
        conjunct = phrase.child("VP")
        return _form(conjunct, parent) if conjunct else "other"
    if verb.category in ("MD", "TO"):
        return "past" if verb.category == "MD" else "to"
    above = parent.child(*HEADS) if parent.category in ("VP", "SQ", "SINV") else None
    if verb.category == "VBD" and (above or parent.category == "NP"):
        verb.category = "VBN"
    if verb.category == "VBP" and above:
        verb.category = "VB"
    if verb.category != "VBN":
        return inflection(verb.category, verb.word)
    perfect = above.word.lower() in HAVE if above else parent.label.startswith("VP.perfect")
    return "perfect" if perfect or verb.word.lower() in ("been", "got") else "passive"


def _subject(clause: Node) -> Node | None:
    phrases = [c for c in clause.children if c.category != "VP"]
    if marked := [c for c in phrases if "SBJ" in c.functions]:
        return marked[-1]
    predicate = clause.child("VP", "ADJP")
    before = clause.children[: clause.children.index(predicate)] if predicate else []
    unmarked = [c for c in before if c.category == "NP" and not c.functions]
    if not unmarked and before and predicate and _is_nominal_clause(before[-1]):
        return before[-1] if _form(predicate, clause) in FINITE else None
    return unmarked[-1] if unmarked else None


def _is_nominal_clause(node: Node) -> bool:
    if node.functions or node.category not in ("S", "SBAR"):
        return False
    opener = node.children[0]
    return opener.category in ("VP", "WHNP") or opener.word.lower() in ("that", "whether")


def _clause_form(clause: Node) -> str:
    if phrase := clause.child("VP"):
        return _form(phrase, clause)
    conjunct = clause.child("S")
    return _clause_form(conjunct) if conjunct and not _subject(clause) else "small"


def _label_clause(node: Node, parent: Node) -> None:
    if subject := _subject(node):
        subject.role = "subject"
        # Only a slip of annotation makes an adverbial clause a subject.
        kind = _subordinate_kind(subject, node) if subject.category == "SBAR" else "that"
        node.broken |= kind not in ("that", "wh")
    if node.category != "S":
        conditional = node.category == "SINV" and parent.category == "SBAR"
        node.label = "SINV.conditional" if conditional else node.category
        question = node.child("SQ", "S")
        if node.category == "SBARQ" and node.child("WHNP") and question and _subject(question):
            node.broken = not _thread_gap(question)
        return
    form = _clause_form(node)
    if form not in FINITE:
        node.label = f"S.{form}" + (".subject" if subject and form != "small" else "")
    elif not _has_subject(node):
        node.label = "S.subjectless"
        parent.broken |= parent.category not in ("SBAR", "SBARQ") and parent.label != node.label
    else:
        node.label = "S.main" if parent.label in ("ROOT", "S.main") else "S"
        if parent.label == "SBAR.relative" and parent.children[0] is node:
            node.label = "S.contact"


def _has_subject(clause: Node) -> bool:
    conjunct = None if clause.child("VP") else clause.child("S")
    return bool(_subject(clause) or conjunct and _has_subject(conjunct))


def _subordinate_kind(node: Node, parent: Node) -> str:
    if (conjunct := node.child("SBAR")) and not node.child("S"):
        return _subordinate_kind(conjunct, parent)
    opener = node.children[0]
    word = opener.leaves()[0].word.lower()
    clause = node.child("S")
    if opener.category.startswith("WH") or opener is clause or word == "that":
        if parent.category == "NP" or parent.label == "SBAR.relative" or word == "which":
            whole = opener.category == "IN" and clause and _has_subject(clause)
            return "that" if whole else "relative"
        if word == "that" and opener.category.startswith("WH"):
            return "relative"
        if opener is clause or word == "that":
            return "bare" if opener is clause else "that"
    asks = opener.category.startswith("WH") or word in ("if", "whether")
    adverbial = node.functions & ADVERBIAL or word == "when" or parent.category == "S"
    nominal = opener.category == "WHNP" or node.role == "subject" and word not in ("when", "if")
    return "wh" if asks and (nominal or not adverbial) else "adverbial"


def _label_subordinate(node: Node, parent: Node) -> None:
    kind = _subordinate_kind(node, parent)
    node.label = f"SBAR.{kind}"
    opener, clause = node.children[0], node.child("S")
    if clause is None:
        return
    if kind == "relative" and opener.word:
        opener.category = "WDT"
        node.children[0] = opener = Node("WHNP", [opener])
    finite = _clause_form(clause) in FINITE
    if opener.category == "WHNP" or opener is clause and kind == "relative":
        if _has_subject(clause) or not finite:
            node.broken = not _thread_gap(clause) and opener is not clause
        else:
            node.broken = opener is clause
    elif finite and not _has_subject(clause):
        node.broken = True
    # A clause with no marker and no gap goes only with a few nouns, such as "way".
    if opener is clause and kind == "relative" and not clause.gap:
        node.label = "SBAR.gapless"
    if opener is clause and not finite:
        node.label = "SBAR.nonfinite"


def _gap_path(node: Node) -> list[Node]:
    """The nodes from a clause down to the likeliest place for a missing noun phrase."""
    if node.category != "VP":
        below = node.child("VP") or node.child("S")
        if below is None:
            return [node] if node.category == "SQ" else []
        path = _gap_path(below)
        return path and [node, *path]
    verb = _head(node)
    if verb is None:
        paths = [_gap_path(c) for c in node.children if c.category == "VP"]
        return [node, *(n for path in paths for n in path)] if paths and all(paths) else []
    for child in node.children:
        if child.category == "PP" and all(c.word for c in child.children):
            return [node, child]
    _flatten_small_clause(node)
    complements = [(c, kind) for c in node.children if (kind := _complement(c, node))]
    for child, kind in complements:
        if kind in "VIGC" and not child.child("WHNP", "WHADVP") and (path := _gap_path(child)):
            return [node, *path]
    kinds = "".join(kind for _, kind in complements)
    lacks = kinds in (("",) if verb.word.lower() in BE else ("", "P", "I"))
    return [node] if lacks and verb.category in VERBS else []


def _thread_gap(clause: Node) -> bool:
    path = _gap_path(clause)
    for node in path:
        node.gap = True
    return bool(path)


def _complement(child: Node, phrase: Node) -> str:
    """Which kind of complement this is, by its letter in tags.FRAMES; V follows an auxiliary."""
    if child.role or child.word or child.functions & ADVERBIAL and "PRD" not in child.functions:
        return child.role if child.role != "head" else ""
    if child.category == "VP":
        verb = _head(phrase)
        auxiliary = verb and (verb.category in ("MD", "TO") or _auxiliary(verb, True))
        return "V" if auxiliary else "P"
    if child.category == "SBAR":
        return "C" if _subordinate_kind(child, phrase) in ("bare", "that", "wh") else ""
    if child.category in CLAUSES:
        form = _clause_form(child) if child.category == "S" else "past"
        after_comma = phrase.children[phrase.children.index(child) - 1].category == ","
        if after_comma and form not in FINITE:
            return ""
        return {"to": "I", "ing": "G", "passive": "P", "small": "P", "base": "P"}.get(form, "C")
    if "PRD" in child.functions or child.category == "ADJP":
        return "P"
    return "N" if child.category == "NP" else ""


def _flatten_small_clause(phrase: Node) -> None:
    """In "want him to go" and "find it odd" the noun phrase becomes the verb's object."""
    for at, child in enumerate(phrase.children):
        if child.category != "S" or child.role or child.functions & ADVERBIAL:
            continue
        form, subject = _clause_form(child), _subject(child)
        if form in FINITE:
            if at and phrase.children[at - 1].category not in PUNCTUATION:
                phrase.children[at] = Node("SBAR", [child])
        elif subject and subject is child.children[0] and len(child.children) > 1:
            subject.role, subject.functions = "N", frozenset()
            del child.children[0]
            phrase.children.insert(at, subject)
            child.role = "I" if form == "to" else "P"
            return


def _label_verb_phrase(node: Node, parent: Node) -> None:
    form = _form(node, parent)
    reduced = form == "passive" and (parent.category == "NP" or parent.label == REDUCED)
    node.label = REDUCED if reduced and not node.gap else f"VP.{form}"
    verb = _head(node)
    if verb is None:
        return
    verb.role = "head"
    _flatten_small_clause(node)
    after = node.children[node.children.index(verb) + 1 :]
    for child in after:
        child.role = _complement(child, node)
    kinds = "".join(child.role for child in after)
    if verb.category in ("MD", "TO"):
        return
    if auxiliary := _auxiliary(verb, "V" in kinds):
        # In "she's been", the 's is "has".
        has = any(c.category == "VP" and _form(c, node) == "perfect" for c in after)
        verb.label = auxiliary.replace("BE", "HAVE") if has else auxiliary
        for child in after:
            child.role = "P" if child.role == "N" else child.role
        return
    passive = form == "passive"
    missing = passive + (node.gap and not any(child.gap for child in after))
    if kinds.startswith("NN"):
        next(child for child in after if child.role == "N").role = "recipient"
    clause = next((child for child in after if child.role == "C"), None)
    kind = _subordinate_kind(clause, node) if clause and clause.category == "SBAR" else "wh"
    prepositional = bool(after) and after[0].category in ("PP", "PRT")
    frame = frame_of(
        "N" * missing + kinds, "clause" if kind == "bare" else f"{kind}_clause", prepositional
    )
    node.broken |= frame is None or any(child.category in VERBS for child in after)
    verb.label = f"{PASSIVE if passive else verb.category}:{frame or 'object'}"
