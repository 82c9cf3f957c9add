"""Every number in the model that was set by hand. A study records them in its provenance.

What was fitted is in `norms/`, and what a user may change is in `predictors/options.py`.
"""

# The chart
WINDOW = 16  # tokens for which a choice stays open, and that a link can span
NEGLIGIBLE = 1e-6  # a smaller flow of probability is not followed back to earlier words
NEGLIGIBLE_LINK = 1e-5  # nor is a smaller one to the words that it links
OWED = 0.9  # a rule owes a child, or a gap, that is at least this sure to come
UNSEEN_WORDS = 10_000  # that each class of unknown words stands for, all equally likely
OFTEN_A_NAME = 0.3  # times as often capitalised as not, a word may be a name in Title Case

# Choices
POSSIBLE = 1e-6  # a word is followed as a verb or conjunction from this probability
ARISES = 0.5  # a role or attachment is a choice while some word has it with this probability
ALIVE = 0.01  # readers entertain an interpretation from this share
# A claim about the words so far is held from the first posterior, and is taken back, which is a
# flip, when its rivals pass the second. Between the two lies what a reader would feel as a tie.
FORM_HELD = (0.75, 0.5)  # that a word is a noun, an active verb or a passive one
LINK_HELD = (0.54, 0.5)  # that it belongs with another word
LEAST_BELIEF = 1e-12  # a divergence takes a smaller posterior for this one
IN_DOUBT = 0.05  # `explain` shows a choice whose rivals have this share, or that moves twice as far
NOTICED = 0.05  # bits of change that draw the focus from the newest verb to another choice

# Evidence
NEUTRAL = 4 / 7  # the fit of a noun that is left for a later verb: the middle of the rating scale
CANDIDATES = 2  # nouns that the valence net weighs for each argument
ARGUMENT_STEP = 0.05  # their probabilities are rounded to this, so that few words need a new query
# Nats of evidence from a preposition's noun that raise its fit by a factor of e. An instrument
# belongs to an action, but a place or a time suits a thing as well, and says less.
INSTRUMENT_NATS, MODIFIER_NATS = 1.2, 3.0
SETTLED_REFERENT = 0.5  # the support for a modifier of a definite noun, before its weight
OPEN_REFERENT = 0.02  # and for no modifier, where the earlier text has two things of that name
REMEMBERED = 20  # sentences for which a thing that was named stays a candidate
MISMATCH = 0.002  # the support for an attachment that tense, gender or number rules out
OFFERED = 0.05  # the syntactic share from which thematic fit may prefer a reading, for a conflict
CLEAR_FIT = 1.25  # times as good a fit as syntax's choice has, another reading makes a conflict

# Retrieval from memory, in units of activation
ASSOCIATION = 1.5  # between a cue and the one word that has it (Lewis & Vasishth 2005)
MISMATCH_PENALTY = 1.0  # for each cue that a word lacks
RETRIEVAL_NOISE = 0.3

# The cost of changing one's mind
FELT = 0.35  # a shift of this size counts in full
UNTHOUGHT = 0.003  # posteriors below this are alike to a reader
SETTLED = 3  # tokens after which a reading has been held for long enough to count in full
STARTLING = 2  # bits of revision from which a change of structure counts in full
WHOLLY = 0.6  # and the size from which such a change is a whole reanalysis
CLEAR_LEAD = 0.4  # over the next host, from which the loss of the preferred one counts in full
MOST_REATTACHED = 3  # bits that it can cost
MOST_DISAGREEMENT = 4  # bits
USUAL_VERB = 4  # bits of syntactic surprisal, up to which the grammar finds no fault with a verb
GOOD_FIT = 5 / 7  # an argument that suits its verb this well costs nothing
MISFIT_BITS = 2  # for each halving of that. Ordinary text has too few poor fits to set this
TRIED = 0.3  # a reader tries a filler at a gap that is this probable
HARD_WORD = 20  # bits of surprisal at which a revision costs its own bits. An easy word costs less
MOST_BITS = 24  # of a repair: more says that the grammar has failed, not that a reader would
LONGEST_READ = 20  # characters, beyond which a word takes no longer


def recorded() -> dict[str, float]:
    return {name.lower(): value for name, value in globals().items() if name.isupper()}
