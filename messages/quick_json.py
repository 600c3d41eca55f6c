"""Parses the JSON that every turn reads, with pydantic's parser, which is quicker than `json`."""

import json
from typing import Any

import pydantic_core


def parse_json(text: str) -> Any:
    try:
        return pydantic_core.from_json(text, cache_strings="keys")
    except ValueError:  # the quick parser refuses half a surrogate pair, which a stream or a platform may send
        return json.loads(text)
