"""Posts a question in a chat, with buttons or with what to type, and later shows its verdict."""

from channels.contract import MAX_VERDICT_LENGTH
from messages.address import Address
from messages.capabilities import Capabilities
from messages.outbound import Button, Outbound
from messages.text import escape_markdown, shorten, storable
from storage import approvals, outbox
from storage.approvals import Approval
from storage.queues import Queues
from storage.verdicts import Verdict, close_question

VERDICTS = {
    "approve": "Approved",
    "always": "Always allowed",
    "approve_turn": "Approved for this turn",
    "deny": "Denied",
    "expired": "Expired",
}


def outbox_key(approval: Approval) -> str:
    return f"question {approval.id}"


def post(approval: Approval, place: Address, capabilities: Capabilities, queues: Queues) -> None:
    approvals.place(queues.connection, approval.id, str(place))
    if capabilities.own_client:  # the web client gets a frame instead
        return
    choices = {"Approve": "approve", "Deny": "deny"} | ({"Always allow": "always"} if approval.grant else {})
    buttons = tuple(Button(label, f"{decision}:{approval.id}") for label, decision in choices.items())
    text = f"{approval.question}\n\n{_how_to_answer(approval, capabilities)}"
    question = Outbound(place, text, buttons=buttons if capabilities.buttons else ())
    queues.send(question, outbox_key(approval), approval.person, reply=True)


def _how_to_answer(approval: Approval, capabilities: Capabilities) -> str:
    approve, deny = (f"{capabilities.command_prefix}{name} {approval.code}" for name in ("approve", "deny"))
    scope = escape_markdown(approval.grant.scope) if approval.grant else ""
    if capabilities.buttons:
        return f"You can also type yes, no or `{approve}`." + (f" Always allow covers {scope}." if scope else "")
    always = f" An owner can type `{approve} always` to always allow {scope}." if scope else ""
    return f"Reply yes or no, or type `{approve}` or `{deny}`.{always}"


def close(approval: Approval, name: str, typed_in: str, queues: Queues) -> None:
    """Replace a question's buttons with the verdict. Without buttons, the verdict is a new message."""
    key, verdict, by = outbox_key(approval), VERDICTS[approval.decision], approval.decided_by
    if not (parts := outbox.parts(queues.connection, key)):
        return
    last = parts[-1]
    named = " ".join([verdict, "by", *escape_markdown(storable(shorten(name, 60))).split(), f"`{by}`"])
    if not last.message.buttons:
        if str(last.message.to) != typed_in:
            notice = Outbound(last.message.to, f"Question `{approval.code}`: {named if by else verdict}.")
            queues.send(notice, f"{key} closed", approval.person)
        return
    brief = shorten(f"{verdict} by {by}", MAX_VERDICT_LENGTH)
    close_question(queues, key, Verdict(named, brief) if by else Verdict(verdict, verdict))
