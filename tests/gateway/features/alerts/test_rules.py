"""A hook's own rules and templates."""

import pytest
from hypothesis import example as also
from hypothesis import given
from hypothesis import strategies as st

from gateway.catalog import check_config
from gateway.config.loading import parse_config
from gateway.features.alerts.quoting import as_text
from messages import markdown
from messages.problems import Problem
from tests.gateway.features.alerts.sender import example, hook, planned, shown


def test_asking_for_escalation_makes_events_urgent_unless_something_else_tells_which_are():
    steps = [{"after_secs": 60, "deliver_to": ["pushover:"]}]
    assert planned({"a": 1}, escalate=steps).priority == 1
    assert planned({"a": 1}, escalate=steps, rules=[{"when": "payload.bad", "priority": 2}]).priority == 0
    assert planned(example("grafana", "firing"), escalate=steps, preset="grafana").priority == 0


def test_the_first_rule_that_matches_wins_and_a_missing_field_is_no_match():
    rules = [
        {"when": "payload.run.result == 'ok'", "drop": True},
        {
            "when": "headers['X-Team'] == headers.x_team == 'db'",
            "deliver_to": ["pushover:"],
            "title": "{{ payload.items }}",
        },
        {"when": "true", "priority": 1},
    ]
    plan = planned({"items": 3}, {"x-TEAM": "db"}, rules=rules, deliver_to=["slack:C1"])
    assert (plan.rule, plan.deliver_to, plan.title, plan.priority, plan.faults) == (2, ("pushover:",), "3", 0, ())
    assert planned({"run": {"result": "ok"}}, rules=rules).drop


def test_a_rule_that_fails_lets_the_event_through_and_says_why():
    plan = planned(
        {"message": "db1", "n": "9"}, rules=[{"when": "payload.n > 5", "deliver_to": ["web:x"]}, {"drop": True}]
    )
    assert not plan.drop and plan.deliver_to == ("web:x",) and "db1\n\n(The hook's rule 1 failed" in shown(plan)


@pytest.mark.parametrize(
    ("template", "why"),
    [
        ("{{ payload.run.id }}", "no attribute 'run'"),
        ("{{ payload.nothing }}", "gave no text"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "ran longer"),
        ("{% for a in range(9) %}{{ 'x' * 90000 }}{% endfor %}", "wrote more"),
        ("{{ payload.n * 'x' }}", "too large"),
        ("{{ 9 ** payload.n }}", "too large"),
        ("{{ payload.__class__.__name__ }}", "unsafe"),
        ("{{ payload.clear() }}", "unsafe"),
    ],
)
def test_a_template_that_fails_gives_the_plain_text_and_says_why(template, why):
    text = shown(planned({"message": "db1 is down", "n": 10**10}, template=template))
    assert text.startswith("db1 is down") and why in text


def test_a_template_is_markdown_and_its_values_are_not():
    template = "**{{ payload.a }}** `{{ payload.b }}` [log]({{ payload.url }}) https://ci.test/{{ payload.b }}"
    payload = {"a": "[x](y) _z_", "b": "my_job", "url": "https://ci.test/a_b?c=1&d=(2)"}
    plan = planned(payload, {"Authorization": "Bearer other"}, template=template + "{{ headers.authorization }}")
    assert shown(plan) == "[x](y) _z_ my_job log (https://ci.test/a_b?c=1&d=%282%29) https://ci.test/my_job"


@given(
    st.lists(st.sampled_from([*"*_`[]()<>#-+=|~&!\\\n a", "1. ", "    ", "https://a.test/b_c", "&amp;"])).map("".join)
)
@also("a\n===\n- b\n    c")
def test_any_text_is_shown_as_it_came(text):
    blocks = markdown.parse(as_text(text))
    assert "".join(markdown.plain_text(as_text(text)).split()) == "".join(text.split())
    assert not any(span.bold or span.italic or span.code for block in blocks for span in block.spans)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"template": "{{ payload.a"}, "ci.template does not parse"),
        ({"title": "{{ payload | nope }}"}, "ci.title does not parse"),
        ({"rules": [{"when": "{{ payload.a }} = 1"}]}, "rules.0.when does not parse.*without braces"),
        ({"rules": [{"deliver_to": ["pushover:"]}]}, "not an active channel"),
        ({"rules": [{"prioriti": 1}]}, "Did you mean priority"),
        ({"deliver_to": ["web:"]}, "must name a chat"),
        ({"preset": "jenkins"}, "'github', 'alertmanager', 'grafana'"),
        ({"secret": "whsec_a"}, "base64"),
        ({"secret": " "}, "empty"),
        ({"resolved_when": "payload.ok"}, "needs a dedupe_key"),
    ],
)
def test_a_mistake_is_a_config_error(tmp_path, settings, said):
    with pytest.raises(Problem, match=said):
        parse_config({"channels": hook(**settings)}, tmp_path / "config.toml", {}, check_config)
