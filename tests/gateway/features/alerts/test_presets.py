"""What each preset makes of its service's events."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.config.hooks import PRESETS
from gateway.features.alerts import presets
from tests.gateway.features.alerts.sender import example, planned, shown

SAYS = {
    "alertmanager/firing": "🔥 Firing: DiskAlmostFull (critical, 2 alerts)\n• db1:9100: /var is 97% full",
    "alertmanager/resolved": "✅ Resolved: DiskAlmostFull",
    "grafana/firing": "• checkout: The slowest 5% of requests take over 2 s (A = 3.41827)",
    "grafana/resolved": "✅ Resolved: Slow checkout",
    "gitlab/deployment": "acme/shop: ❌ Deployment to production failed",
    "gitlab/issue": "Mira opened issue #52 The cart forgets coupons\nIt happens after signing in.",
    "gitlab/job": "Job unit tests failed on main",
    "gitlab/merge_request": "Mira opened merge request !18 Round prices once",
    "gitlab/note": "Mira commented on The cart forgets coupons\nI can repeat this on staging.",
    "gitlab/pipeline.failed": "❌ Pipeline failed on main\nFailed: unit tests\n",
    "gitlab/pipeline.success": "Pipeline succeeded on main",
    "gitlab/push": "Mira pushed 1 commit to main\n• Round prices once",
    "gitlab/release": "Release 2.4.0",
    "gitlab/tag_push": "Mira pushed the tag v2.4.0",
    "sentry/issue.created": "New issue: KeyError: 'coupon'\nSHOP-4F",
    "sentry/issue.resolved": "✅ Resolved: KeyError: 'coupon'",
    "sentry/issue_alert": "🔥 KeyError: 'coupon'\ncart.totals in apply\nRule: Errors at checkout",
    "sentry/metric_alert.critical": "🔥 Critical: Failed payments\n240 events",
    "sentry/metric_alert.resolved": "✅ Resolved: Failed payments",
    "uptime_kuma/down": "🔥 Down: Shop\nRequest failed with status code 502",
    "uptime_kuma/test": "Uptime Kuma\nDovecote Testing",
    "uptime_kuma/up": "✅ Up: Shop",
    "github/check_run": "acme/shop: ❌ coverage on main failed\nCoverage fell by 3%",
    "github/check_suite": "✅ GitHub Actions on main passed",
    "github/code_scanning_alert": "code scanning alert #6 fixed",
    "github/commit_comment": "commented on commit 9f2c41d\n“This broke the receipts.”",
    "github/dependabot_alert": "Package: example-parser\nSeverity: high",
    "github/deployment_status": "❌ deployment to production failed",
    "github/discussion": "opened discussion #43\nWhich currencies next?",
    "github/discussion_comment": "“Yen, then won.”",
    "github/fork": "acme/shop: fork by dev-one",
    "github/issue_comment": "dev-one commented on issue #41",
    "github/issues": "opened issue #41\nCheckout hangs on a slow bank",
    "github/ping": "the webhook is connected",
    "github/pull_request": "merged pull request #42",
    "github/pull_request_review": "asked for changes to pull request #42",
    "github/pull_request_review_comment": "pay/card.py: This can charge twice.",
    "github/push": "pushed 1 commit to main\n• 9f2c41d Retry card payments once\nhttps",
    "github/release": "published release v2.1.0",
    "github/secret_scanning_alert": "Slack API Token",
    "github/status": "❌ ci/build on main failed\n2 tests failed\nhttps://ci.example.com/builds/88",
    "github/workflow_job": "❌ Tests / lint on main timed out",
    "github/workflow_run.failure": "❌ Tests on main failed",
    "github/workflow_run.requested": "Tests on main: queued",
    "github/workflow_run.success": "✅ Tests on main passed",
}
NAMES = st.sampled_from(
    [
        "alerts",
        "labels",
        "status",
        "values",
        "commits",
        "action",
        "sender",
        "truncatedAlerts",
        "push",
        "data",
        "event",
        "text",
        "embeds",
        "value",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("file", sorted(Path(presets.__file__).parent.glob("*/fixtures/*")), ids=lambda file: file.stem)
def test_a_preset_says_what_happened_and_links_to_it(file):
    preset = file.parent.parent.name
    plan = planned(example(preset, file.stem), {"X-GitHub-Event": file.name.partition(".")[0]}, preset=preset)
    assert SAYS[f"{preset}/{file.stem}"] in shown(plan) and len(shown(plan)) < 400 and not plan.agent
    assert shown(plan).endswith(plan.url) and (plan.url.startswith("https://") or file.stem == "test")
    assert plan.drop == (file.stem in ("workflow_run.requested", "job"))


def test_an_outage_wakes_and_a_green_build_never_does():
    assert planned(example("alertmanager", "firing"), preset="alertmanager").priority == 2
    settings = {"headers": {"X-GitHub-Event": "workflow_run"}, "preset": "github", "rules": [{"priority": 2}]}
    red, green = (planned(example("github", f"workflow_run.{end}"), **settings) for end in ("failure", "success"))
    assert (red.priority, green.priority, green.resolved, green.alert) == (2, -1, True, red.alert)


@pytest.mark.parametrize(
    ("preset", "bad", "good", "priority"),
    [
        ("gitlab", "pipeline.failed", "pipeline.success", 0),
        ("sentry", "issue_alert", "issue.resolved", 1),
        ("sentry", "metric_alert.critical", "metric_alert.resolved", 2),
        ("uptime_kuma", "down", "up", 1),
    ],
)
def test_good_news_resolves_its_own_alert(preset, bad, good, priority):
    first, second = (planned(example(preset, name), preset=preset) for name in (bad, good))
    assert first.alert and (first.priority, first.resolved) == (priority, False)
    assert (second.alert, second.resolved) == (first.alert, True)


def test_uptime_kuma_may_send_a_form_and_a_monitors_password_is_not_shown():
    down = example("uptime_kuma", "down")
    down["monitor"]["url"] = "https://probe:hunter2@shop.example.com/"
    plan = planned({"data": json.dumps(down)}, preset="Uptime-Kuma")
    assert (plan.title, plan.url) == ("🔥 Down: Shop", "https://shop.example.com/")


def from_github(name, changes=None, **outer):
    event, payload = name.partition(".")[0], example("github", name)
    inner = {event: payload[event] | changes} if changes else {}
    return planned(payload | inner | outer, {"X-GitHub-Event": event}, preset="github")


def test_only_the_same_run_resolves_a_failure():
    own, fork = ({"head_repository": {"full_name": name}} for name in ("acme/shop", "dev-two/shop"))
    red, green = from_github("workflow_run.failure", own), from_github("workflow_run.success", fork)
    assert red.alert == from_github("workflow_run.success").alert != green.alert
    assert "Tests on dev-two:main passed" in green.title
    assert len({from_github("workflow_job", {"workflow_name": name}).alert for name in ("Tests", "Docs")}) == 2
    assert from_github("status").alert == from_github("status", state="success").alert


def test_an_old_verdict_is_not_told_as_new():
    assert from_github("check_run", action="rerequested").drop
    assert not from_github("check_suite", action="rerequested").resolved
    assert "edited a review of" in from_github("pull_request_review", action="edited").title


def test_grafana_says_which_rule_has_no_data_and_why_an_alert_ended():
    def said(name, **changes):
        payload = example("grafana", name)
        return planned(payload | {"alerts": [payload["alerts"][0] | changes]}, preset="grafana").plain

    assert "Slow checkout" in said("firing", labels={"alertname": "DatasourceNoData", "rulename": "Slow checkout"})
    assert "MissingSeries" in said("resolved", annotations={"grafana_state_reason": "MissingSeries"})


@given(JSON, st.sampled_from(PRESETS), st.sampled_from(["push", "deployment_status", "issues", "new_kind", ""]))
def test_a_payload_of_any_shape_still_arrives(payload, preset, event):
    plan = planned(payload, {"X-GitHub-Event": event}, preset=preset)
    assert shown(plan) and plan.message("pushover:", push=True).text and not plan.drop
