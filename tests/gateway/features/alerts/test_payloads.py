"""A webhook's body is read however it was sent."""

import json
from urllib.parse import urlencode

import pytest
from hypothesis import example as also
from hypothesis import given
from hypothesis import strategies as st

from gateway.config.hooks import HookSettings
from gateway.features.alerts.payloads import parse
from gateway.features.alerts.rules import plan_for
from messages.problems import Problem
from tests.gateway.features.alerts.sender import planned

FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            {"text": "*Disk* full: <https://a.example|db1> &amp; <!here>", "icon_emoji": ":x:"},
            "Disk full: db1 (https://a.example) & @here",
        ),
        ({"text": "rm *.log and *.tmp", "host": "db1"}, "rm *.log and *.tmp\nhost: db1"),
        (
            {
                "text": "Down",
                "blocks": [
                    {"type": "header", "text": {"type": "plain_text", "text": "Down"}},
                    {"type": "divider"},
                    {"type": "section", "fields": [{"type": "mrkdwn", "text": "db1"}]},
                ],
            },
            "Down\ndb1",
        ),
        (
            {
                "attachments": [
                    {"fallback": "no", "title": "Load", "fields": [{"title": "Host", "value": "db1"}]},
                    {"fallback": "only this"},
                ]
            },
            "Load\nHost: db1\nonly this",
        ),
        (
            {
                "content": None,
                "embeds": [
                    {
                        "title": "Load",
                        "description": "**high**",
                        "fields": [{"name": "Now", "value": 9}],
                        "footer": {"text": "probe"},
                    }
                ],
            },
            "Load\nhigh\nNow: 9\nprobe",
        ),
        ({"text": "kept whole", "host": {"name": "db1"}}, '{"text": "kept whole", "host": {"name": "db1"}}'),
    ],
)
def test_a_body_for_a_slack_or_discord_webhook_is_read_as_a_message(body, text):
    assert planned(body).text == text


@pytest.mark.parametrize(
    ("body", "kind", "payload"),
    [
        (b'\xef\xbb\xbf{"a": 1}\r\n', "application/json", {"a": 1}),
        ('{"a": "é"}'.encode("utf-16"), "Application/JSON; charset=UTF-16", {"a": "é"}),
        (b"Updated 2 containers", "application/json", {"message": "Updated 2 containers"}),
        (b"[FIRING] {db} is down", "application/json", {"message": "[FIRING] {db} is down"}),
        (b"[1] 2 jobs failed", "application/json", {"message": "[1] 2 jobs failed"}),
        (b'{"a": 1}\r\n\r\n{"a": 2}\n', "application/json", [{"a": 1}, {"a": 2}]),
        (b'{"a": 1}\n{"a": 2}', "application/x-ndjson", [{"a": 1}, {"a": 2}]),
        (b"a=caf%E9", f"{FORM}; charset=latin-1", {"a": "café"}),
        (b'{"a": 1}', FORM, {"a": 1}),
        (b"a=1&b=x+y&b=z", FORM, {"a": "1", "b": ["x y", "z"]}),
        (urlencode({"payload": json.dumps({"a": "&"})}).encode(), FORM, {"a": "&"}),
        (b"disk is at load=5", FORM, {"message": "disk is at load=5"}),
        (b"[ALERT] caf\xe9", "text/plain; charset=latin-1", {"message": "[ALERT] café"}),
        (
            b'--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b--',
            "multipart/form-data; boundary=b",
            {"a": "1"},
        ),
        (
            '--b\r\nContent-Disposition: form-data; name="é"; filename="東.txt"\r\n\r\n1\r\n--b--'.encode(),
            "multipart/form-data; boundary=b",
            {"é": "東.txt"},
        ),
        (b"hi", "text/plain" + "(" * 2000, {"message": "hi"}),
        (b"", "", {}),
    ],
)
def test_a_body_is_read_however_it_was_sent(body, kind, payload):
    assert parse(body, kind) == payload


@pytest.mark.parametrize(("body", "cause"), [(b'{"a": 1,}', "not valid JSON"), ("hi".encode("utf-16"), "send UTF-8")])
def test_a_body_that_rules_would_misread_is_refused(body, cause):
    with pytest.raises(Problem, match=cause):
        parse(body, "application/json")


def test_a_stray_byte_costs_no_alert_and_is_explained():
    plan = plan_for("ci", HookSettings(secret="s" * 32), parse(b"caf\xe9 is down", "text/plain"), {})
    assert plan.text == "caf\ufffd is down" and "send UTF-8" in plan.message("slack:C1").text


HEADERS = st.lists(
    st.sampled_from([*"; =\"'*%é\x00", "(" * 999, "; name", "; filename", "; charset", "; boundary", "*0", "*=x''"]),
    max_size=8,
).map("".join)


@given(st.sampled_from(["text/plain", "application/json", FORM, "multipart/form-data; boundary=b"]), HEADERS, HEADERS)
@also("multipart/form-data; boundary=b", "", "(" * 999)
@also("multipart/form-data; boundary=b", "", "; name*=a; name*0=b")
@also("text/plain", "; charset=\x00", "")
def test_any_headers_give_a_payload_or_a_message(kind, outer, inner):
    body = f"--b\r\nContent-Disposition: form-data{inner}\r\n\r\nword\r\n--b--".encode()
    try:
        assert parse(body, kind + outer)
    except Problem as problem:
        assert str(problem)
