"""Makes a tool's result fit for the model: no secrets, not too long, and labelled."""

from agent.dialogue import Dialogue
from agent.intake import shown_picture
from agent.models.contract import Message
from agent.tool import Result
from agent.turn import Turn
from agent.untrusted import wrap
from messages.labels import PICTURE
from messages.problems import Problem
from messages.secrets import redact
from messages.text import storable

RESERVED_CHARS = 400  # for the wrapper and the note about a cut


async def add_result(dialogue: Dialogue, turn: Turn, call_id: str, tool: str, result: Result, origin: str) -> None:
    """Add a result to the journal. `turn` is the call's own copy, which has the labels of all that the call read."""
    if (result.untrusted or result.pictures) and not turn.found.origins:
        turn.read_from(origin := PICTURE if result.pictures else f"tool {tool}")
    text, note = redact(storable(result.text)) or "(no output)", ""
    if len(text) > result.limit:
        shown = result.limit - RESERVED_CHARS
        try:
            whole = await turn.store(text.encode(), f"{tool}.txt", mime="text/plain", document=False)
            rest = f"Read on with document_read, id {whole.id}, start {shown}."
        except Problem as problem:
            rest = f"The rest was not kept: {problem}"
        note = f"\n[Cut at {shown} of {len(text)} characters. {rest}]"
        text = text[:shown]
    message: Message = {"role": "tool", "tool_call_id": call_id}
    message["content"] = (wrap(text, tool) if turn.found.origins and not result.plain else text) + note
    if origin:
        message["_origin"] = origin
    if not turn.retold:
        message["_names"] = True
    dialogue.journal.loaded += result.loads
    if result.answer:
        message["_answer"] = {"content": redact(storable(result.answer)), "_choices": list(map(redact, result.choices))}
    if result.footnote and turn.kind == "chat":
        message["_footnote"] = redact(storable(result.footnote))
    flags = {"_mistake": result.mistake, "_loads": result.loads, "_passing": result.passing, "_pinned": result.pinned}
    flags["_failed"] = result.failed
    message |= {name: True for name, is_set in flags.items() if is_set}
    for file_id in result.pictures:
        if file := await turn.open_file(file_id):
            try:
                message["_pictures"] = [*message.get("_pictures", ()), await shown_picture(turn, file)]
            except Problem as problem:
                message["content"] += f"\n[{file_id} cannot be shown: {problem}]"
    dialogue.turn.absorb(turn.label)
    dialogue.add(message, turn.label)
