"""The valence net and the interpretation net: the only importers of pomegranate."""
