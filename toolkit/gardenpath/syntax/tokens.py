from gardenpath.english.tokens import bare, plain_form

__all__ = ["bare", "plain_form"]
