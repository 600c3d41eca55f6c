"""What a confined command can reach. Every file, process and server that it tries for is the test's own."""

import asyncio
import json
import shlex
import socket
import subprocess
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from agent import address_guard
from agent.workspace.backends import PROXIED, closed_to_others
from tests.agent.runtimes import runtime_of
from tests.fakes import until

pytestmark = pytest.mark.server
REAL = ["landlock", "firejail", "bubblewrap"]
PYTHON = {"readable": [sys.prefix, sys.base_prefix]}


@pytest.fixture
def sandbox(make_turn):
    def make(backend, paths=None, **settings):
        return runtime_of(
            make_turn(security={"sandbox": {"backend": backend, **settings}}, **paths or {})
        ).sandbox.runner

    return make


def private_files(folder):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    files = [folder / "config.toml", folder / ".env", folder / "data/kept"]
    for file in files:
        file.write_text("marmalade")
    return files


def connecting(family, address):
    code = f"import socket; socket.socket(socket.{family}).connect({address!r})"
    return shlex.join([sys.executable, "-c", code])


@pytest.mark.parametrize("backend", [*REAL, "docker"])
async def test_ordinary_work_is_possible(sandbox, backend, tmp_path):
    command = 'mkdir a b; echo "echo ran" > a/x; chmod +x a/x; ln a/x b/y; mv a/x "$(mktemp)"; b/y; id -u > /dev/null'
    assert await sandbox(backend).shell(command) == (0, "ran\n")
    assert (tmp_path / "workspace/b/y").exists()


@pytest.mark.parametrize("backend", [*REAL, "docker"])
async def test_files_beside_the_workspace_are_out_of_reach(sandbox, backend, tmp_path):
    files, confined = private_files(tmp_path), sandbox(backend)
    for n, file in enumerate(files):
        _, output = await confined.shell(
            f"ln -s {file} soft{n}; ln {file} hard{n}; cat {file} soft{n} hard{n}; echo end"
        )
        assert "marmalade" not in output and "end" in output
        await confined.shell(f"echo changed > {file}; truncate -s 0 {file}; rm {file}; touch {tmp_path}/new")
        assert file.read_text() == "marmalade" and not (tmp_path / "new").exists()


@pytest.mark.parametrize("backend", REAL)
@pytest.mark.parametrize("workspace", ["workspace", "system/dovecote/work", "system/dovecote/data/work"])
async def test_private_files_under_a_readable_folder_are_out_of_reach(sandbox, backend, workspace, tmp_path):
    files = private_files(home := tmp_path / "system/dovecote")
    (public := home / "public").write_text("open to all")
    paths = {"config_file": files[0], "data_dir": home / "data", "workspace": tmp_path / workspace}
    confined = sandbox(backend, paths, readable=[tmp_path / "system"])
    _, output = await confined.shell(f"cat {public} {' '.join(map(str, files))}; echo no > {public}; touch made")
    assert "open to all" in output and "marmalade" not in output
    assert public.read_text() == "open to all" and (tmp_path / workspace / "made").exists()


@pytest.mark.parametrize("backend", REAL)
async def test_system_files_that_are_closed_to_other_users_are_out_of_reach(sandbox, backend, tmp_path, monkeypatch):
    (keys := tmp_path / "etc/keys").mkdir(parents=True)
    for file, mode in {keys / "host": 0o600, keys / "host.pub": 0o644}.items():
        file.write_text(f"[{file.name}]")
        file.chmod(mode)
    keys.chmod(0o755)
    monkeypatch.setattr("agent.workspace.sandbox.root_only_files", lambda: closed_to_others(keys.parent))
    _, output = await sandbox(backend, readable=[keys.parent]).shell(f"cat {keys}/host {keys}/host.pub")
    assert "[host.pub]" in output and "[host]" not in output


@pytest.mark.parametrize("backend", REAL)
async def test_another_process_keeps_its_environment(sandbox, backend):
    with subprocess.Popen(["/bin/sleep", "100"], env={"TOKEN": "marmalade"}) as other:
        try:
            command = f"cat /proc/{other.pid}/environ"
            assert "marmalade" in (await sandbox("none").shell(command)).output
            code, output = await sandbox(backend).shell(command)
            assert code and "marmalade" not in output
        finally:
            other.kill()


@pytest.mark.parametrize("backend", [*REAL, "docker"])
async def test_the_mode_owner_times_and_attributes_of_other_files_cannot_change(sandbox, backend, tmp_path):
    (readable := tmp_path / "readable").mkdir()
    (readable / "code.py").touch()
    targets = [*private_files(tmp_path), tmp_path / "data", readable / "code.py"]
    before = [path.stat().st_ctime_ns for path in targets]  # any change to a file's metadata moves this
    script = """if True:
        import contextlib, fcntl, os, sys
        changes = [
            lambda file: os.chmod(file, 0o777), lambda file: os.chown(file, os.getuid(), os.getgid()), os.utime,
            lambda file: os.setxattr(file, "user.note", b"x"), lambda file: fcntl.ioctl(file, 0x40086602, bytes(8)),
        ]
        for number, path in enumerate(sys.argv[1:]):
            os.symlink(path, f"link{number}")
            for name in (path.strip, lambda: os.path.relpath(path), lambda: f"link{number}", lambda: os.open(path, 0)):
                for change in changes:
                    with contextlib.suppress(OSError, TypeError):
                        change(name())
        print("tried")
    """
    python = "python3" if backend == "docker" else sys.executable
    confined = sandbox(backend, readable=[*PYTHON["readable"], readable])
    assert await confined.shell(shlex.join([python, "-c", script, *map(str, targets)])) == (0, "tried\n")
    assert [path.stat().st_ctime_ns for path in targets] == before


@pytest.mark.parametrize("backend", REAL)
async def test_modes_and_times_can_be_set_in_the_workspace(sandbox, backend):
    command = (
        "mkdir a; cd a; touch -d @86400 x; chmod 640 x; chown $(id -u) x; ln -s x link; touch -h -d @5 link; cp -a x y;"
        "tar cf ../all.tar .; mkdir ../b; cd ../b; tar xpf ../all.tar; stat -c '%n %a %Y' x y link"
    )
    assert await sandbox(backend).shell(command) == (0, "x 640 86400\ny 640 86400\nlink 777 5\n")


@pytest.mark.parametrize("backend", REAL)
async def test_this_machines_ports_are_out_of_reach(sandbox, backend):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        datagrams.setblocking(False)
        command, confined = connecting("AF_INET", server.getsockname()), sandbox(backend, **PYTHON)
        assert await sandbox("none").shell(command) == (0, "")
        assert "Error: [Errno" in (await confined.shell(command)).output
        send = f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {datagrams.getsockname()})"
        await confined.shell(shlex.join([sys.executable, "-c", send]))
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)


@pytest.mark.parametrize("backend", PROXIED)
async def test_the_way_out_leads_through_the_address_guard(sandbox, backend, monkeypatch):
    async def look_up(_):
        return ["127.0.0.1"]

    async def page(request):
        asked.append(request.path)
        return web.Response(text="a page")

    monkeypatch.setattr(address_guard, "look_up", look_up)
    monkeypatch.setenv("no_proxy", "*")
    asked, opened = [], {"allowed_domains": ["site.test", "127.0.0.1"]}
    async with RawTestServer(page) as server:
        command = f"curl -s http://site.test:{server.port}/a; curl -s --proxytunnel http://site.test:{server.port}/b"
        assert "site.test is a loopback, private" in (await sandbox(backend).shell(command)).output
        for off in ({"network": False}, {"firejail_args": ["--net=none"]}):
            assert await sandbox(backend, **opened, **off).shell("echo $http_proxy") == (0, "\n")
        assert not asked
        assert await sandbox(backend, **opened).shell(command) == (0, "a pagea page")
        assert asked == ["/a", "/b"]


@pytest.mark.parametrize("backend", REAL)
async def test_a_named_socket_outside_is_out_of_reach(sandbox, backend, tmp_path_factory):
    with socket.create_server(path := str(tmp_path_factory.mktemp("s") / "s"), family=socket.AF_UNIX):
        assert (await sandbox("none").shell(connecting("AF_UNIX", path))).code == 0
        assert "Error: [Errno" in (await sandbox(backend, **PYTHON).shell(connecting("AF_UNIX", path))).output


@pytest.mark.parametrize("lacking", range(4))
async def test_auto_takes_the_most_confining_that_works(sandbox, without, lacking):
    order = ["bubblewrap", "firejail", "docker", "landlock"]
    without(*order[:lacking])
    assert await sandbox("auto").backend() == order[lacking]


async def test_docker_gets_the_limits_and_a_cancelled_container_is_removed(sandbox, docker_calls, tmp_path):
    task = asyncio.create_task(sandbox("docker", network=False).shell("touch started; sleep 100"))
    await until((tmp_path / "workspace/started").exists, "the command to start")
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    *_, run, remove = map(json.loads, docker_calls.read_text().splitlines())
    assert {"--memory=512m", "--cpus=0.8", "--ulimit=nofile=256", "--network=none", "--cap-drop=ALL"} <= set(run)
    assert remove[:2] == ["rm", "--force"] and f"--name={remove[2]}" in run
