import argparse
import os
import plistlib
import subprocess

import pytest

from gateway.cli import service
from messages.problems import Problem


def run(bot, *words):
    service.add_commands((parser := argparse.ArgumentParser()).add_subparsers())
    arguments = parser.parse_args(["service", *words, "--config", str(bot.file)])
    arguments.handler(arguments)


@pytest.fixture
def bot(make):
    bot = make(provider={"api_key": "${KEY}"})
    (folder := bot.home / '100% "odd" $HOME').mkdir()
    bot.file = bot.file.rename(folder / "config.toml")
    (folder / ".env").write_text("KEY=a-key-for-the-model\n")
    return bot


def test_a_unit_is_installed_started_and_removed(bot, service_manager, tmp_path):
    run(bot, "install")
    unit = tmp_path / "home/systemd/user/dovecote.service"
    assert '/100%% \\"odd\\" $HOME/config.toml"' in unit.read_text() and "a-key" not in unit.read_text()
    run(bot, "uninstall")
    assert not unit.exists()
    assert service_manager.read_text().splitlines() == [
        "systemctl --user show-environment",
        f"loginctl enable-linger {os.getuid()}",
        "systemctl --user daemon-reload",
        "systemctl --user enable dovecote.service",
        "systemctl --user restart dovecote.service",
        "systemctl --user disable --now dovecote.service",
    ]


def test_a_systemd_that_does_not_answer_is_named_before_anything_is_done(bot, service_manager, tmp_path, capsys):
    (tmp_path / "bin/systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n")
    with pytest.raises(Problem, match=r"^No systemd answers.*log in as the user.*dovecote run$"):
        run(bot, "install")
    assert not (capsys.readouterr().out or service_manager.exists() or (tmp_path / "home/systemd").exists())


def test_a_service_is_offered_only_while_systemd_answers(service_manager, tmp_path):
    assert service.can_offer()
    (tmp_path / "bin/systemctl").write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n")
    assert not service.can_offer()


def test_a_secret_that_only_the_shell_has_is_named(bot, service_manager):
    bot.file.with_name(".env").unlink()
    os.environ["KEY"] = "a-key-of-this-shell"
    with pytest.raises(Problem, match="would lack KEY"):
        run(bot, "install")
    assert not service.Systemd().file.exists()


def test_nothing_is_copied_out_of_the_env_file(bot, capsys):
    bot.file.with_name(".env").write_text("KEY=a-key-for-the-model\nOLLAMA_BASE_URL=https://ana:hush@llm.example/v1\n")
    run(bot, "install", "--print", "systemd")
    assert "hush" not in (unit := capsys.readouterr().out) and '"PATH=' in unit


def test_the_property_list_keeps_the_gateway_alive(bot, capsys):
    run(bot, "install", "--print", "launchd")
    job = plistlib.loads(capsys.readouterr().out.encode())
    assert os.access(job["ProgramArguments"][0], os.X_OK) and job["ProgramArguments"][1:] == ["run"]
    assert job["KeepAlive"] and job["ExitTimeOut"] > 20
    assert job["EnvironmentVariables"]["DOVECOTE_CONFIG"] == str(bot.file)


@pytest.mark.server
def test_systemd_has_nothing_to_say_about_the_users_unit(bot, capsys, tmp_path):
    run(bot, "install", "--print", "systemd")
    (unit := tmp_path / "dovecote.service").write_text(capsys.readouterr().out)
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr
