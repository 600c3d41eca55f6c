"""The nearest language that an engine offers."""

from collections.abc import Iterable, Sequence

from messages.problems import Problem

# Other spellings of one language, or its closest kin.
KIN = {
    "he": "iw",
    "jv": "jw",
    "nb": "no",
    "nn": "no",
    "fil": "tl",
    "in": "id",
    "zh-hant": "zh-tw",
    "zh-hk": "zh-tw",
    "zh-hans": "zh-cn",
}


def _tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def base_language(language: str) -> str:
    return _tag(language).partition("-")[0]


def nearest(wanted: str, offered: Iterable[str]) -> str | None:
    """The same tag, else a shorter one (en for en-GB), else the first of another region."""
    by_tag = {_tag(one): one for one in offered}
    tag = _tag(wanted)
    while tag:
        if found := by_tag.get(tag) or by_tag.get(KIN.get(tag, "")):
            return found
        tag = tag.rpartition("-")[0]
    names = (base := base_language(wanted), KIN.get(base))
    return next((one for one in by_tag.values() if base_language(one) in names), None)


def choose(wishes: Sequence[str], offered: Sequence[str]) -> str:
    """The nearest language to the first wish that can be met."""
    for wish in wishes:
        if found := nearest(wish, offered):
            return found
    codes = " ".join(sorted(set(map(base_language, offered))))
    raise Problem(f"There is no voice for the language {wishes[0][:40]!r}. Use one of: {codes}")
