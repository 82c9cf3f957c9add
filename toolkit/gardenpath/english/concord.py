"""The words whose tense, gender or number has to agree with another word's."""

PAST, FUTURE = -1, 1
ADVERB_TIMES = dict.fromkeys(("yesterday", "ago", "recently", "previously", "formerly"), PAST) | {
    "tomorrow": FUTURE
}
BEFORE_A_TIME = {"last": PAST, "yesterday": PAST, "next": FUTURE, "tomorrow": FUTURE}
AUXILIARY_TIMES = dict.fromkeys(("was", "were", "had", "did", "has", "have"), PAST) | dict.fromkeys(
    ("will", "'ll", "wo", "shall"), FUTURE
)
# Whether it is plural, the probability that it is a woman, and that it is a person.
REFLEXIVES = {
    "himself": (False, 0.0, 1.0),
    "herself": (False, 1.0, 1.0),
    "itself": (False, 0.5, 0.0),
    "themselves": (True, 0.5, 0.5),
}
OF_PERSONS = {"who": 1.0, "whom": 1.0, "which": 0.0}
DEFINITE = frozenset(
    ("the", "this", "that", "these", "those", "my", "your", "his", "her", "its", "our", "their")
)
PLURALS = frozenset(("we", "us", "they", "them", "people", "police", "these", "those"))
