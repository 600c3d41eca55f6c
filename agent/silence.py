"""Removes the word by which a model says that it has nothing to post."""

import re

SILENCE = "NO_REPLY"
_DECORATION = r"""[*_`~"'“”‘’«»\[\](){}<>/]"""
# In capitals, and not within a name such as NO_REPLY@example.com or NO_REPLY_TIMEOUT.
_WORD = (
    rf"{_DECORATION}{{0,9}}(?<![A-Za-z\d])(?<![A-Za-z\d]_)NO(?:\\?_|-)?REPLY"
    rf"(?!_?[A-Za-z\d]|@){_DECORATION}{{0,9}}[.!。]?"
)
_ALONE = r"(?i)[\W_]*+(?:\w{1,20}[\"'*]{0,2}:[\W_]*+)?no\\?[ _-]?reply[\W_]*+"
_SENTENCE_END = r"(?<=[.!?])(?= )|(?<=[。！])"
# As in "so I will answer with" and "nothing to report:", just before the word.
_ANNOUNCED = (
    r"(?i)\b(?:answer|respon[ds]|repl[yi]|output|return|say|send|nothing (?:new )?to (?:report|say|add))\w*"
    r"(?: (?:is|with|only|just|be))*[\s:,–—-]*\Z"
)
_EMPTY_WRAPPER = r"(?m)^```\w*\s*^```$|<(\w+)>\s*</\1>"


def without_silence(answer: str) -> str:
    """The answer without the silence word.

    Anything else is kept, since it may be the news that the person waits for.
    """
    if not re.search(r"no\\?[ _-]?reply", answer, re.IGNORECASE):
        return answer
    # "No reply" on a line among others may be a finding, as in a list of who has answered.
    if re.fullmatch(_ALONE, re.sub(r"(?i)```\w*\n|</?(?!no)\w+>", "", answer)) and not _is_finding(answer):
        return ""
    lines = [_cleaned(line) for line in answer.split("\n")]
    kept = "\n".join(line for line in lines if line is not None)
    if kept == answer:
        return answer
    kept = re.sub(_EMPTY_WRAPPER, "", kept).strip().removesuffix("---").strip()
    return kept if re.search(r"[^\W_]", kept) else ""


def _is_finding(text: str) -> bool:
    """Whether "no reply" is real content, as in "Alice: no reply"."""
    return ":" in text and bool(re.search("o reply", text))


def _cleaned(line: str) -> str | None:
    if re.fullmatch(_ALONE, line) and not re.search("o reply", line):
        return None
    if not re.search(_WORD, line):
        return line
    sentences = []
    for sentence in re.split(_SENTENCE_END, line):
        found = re.search(_WORD, sentence)
        if not (found and re.search(_ANNOUNCED, sentence[: found.start()][-100:])):
            sentences.append(re.sub(_WORD, "", sentence))
    return "".join(sentences).strip(" :-–—,") or None
