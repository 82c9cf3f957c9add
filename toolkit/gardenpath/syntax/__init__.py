"""Treebank to grammar and lexicon, the prefix chart, and interpretations."""
