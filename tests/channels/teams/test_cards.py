"""The cards that come with a message."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels.teams.cards import as_quote

ADAPTIVE = "application/vnd.microsoft.card.adaptive"
TICKET = {
    "type": "AdaptiveCard",
    "body": [
        {"type": "TextBlock", "text": "Disk full", "fallback": {"type": "TextBlock", "text": "Old client"}},
        {"type": "Image", "url": "data:image/png;base64,AAAA", "altText": "A graph"},
        {
            "type": "ColumnSet",
            "columns": [{"items": [{"type": "FactSet", "facts": [{"title": "Host", "value": "db1"}]}]}],
        },
    ],
    "actions": [
        {"type": "Action.OpenUrl", "title": "Open", "url": "https://example.org/7"},
        {"type": "Action.Submit", "title": "Close", "data": {"text": "for the app"}},
    ],
}
HERO = {
    "title": "Build 7",
    "text": "Failed",
    "buttons": [{"type": "openUrl", "title": "Log", "value": "https://a.test"}],
}
CONNECTOR = {"sections": [{"activityTitle": "Deployed", "facts": [{"name": "To", "value": "staging"}]}]}


@pytest.mark.parametrize(
    ("kind", "card", "words"),
    [
        (ADAPTIVE, TICKET, "Disk full\nA graph\nHost: db1\nOpen: https://example.org/7\nClose"),
        ("application/vnd.microsoft.card.hero", HERO, "Build 7: Failed\nLog: https://a.test"),
        ("application/vnd.microsoft.teams.card.o365connector", CONNECTOR, "Deployed\nTo: staging"),
    ],
)
async def test_a_cards_words_arrive_as_forwarded(platform, host, kind, card, words):
    platform.say("what is this?", cards={kind: card})
    message = await host.heard("what")
    assert (message.text, [(one.kind, one.text) for one in message.quotes]) == ("what is this?", [("forward", words)])


@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=3),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "text", "value", "items"]), inner),
        max_leaves=8,
    )
)
def test_an_element_of_any_shape_costs_no_other(element):
    card = {"body": [element, {"text": "kept"}]}
    assert as_quote({"contentType": ADAPTIVE, "content": card}).text.endswith("kept")
