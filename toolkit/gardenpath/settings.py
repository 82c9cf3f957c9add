"""The base of every section of a study file: strict about its keys, and helpful about slips."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from gardenpath.errors import choose


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            choose(key, cls.model_fields, "key")
        return given
