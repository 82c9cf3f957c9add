"""R-style mixed models. Nothing here knows about language."""
