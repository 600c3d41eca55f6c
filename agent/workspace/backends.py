"""The four ways to confine a command. Each changes a `Launch` so that it has only its `AllowedPaths`. Each blocks.

None leaves a command on the machine's network. `agent.workspace.network` adds a guarded way out.
"""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent.settings.workspace import SandboxSettings
from agent.workspace.processes import Launch
from messages.problems import Problem

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/etc/resolv.conf")
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")


class AllowedPaths(NamedTuple):
    """The paths that a command may use. Each is resolved, with no link in it."""

    system: Sequence[Path]  # readable, except for `private`
    private: Sequence[Path]
    lent: Sequence[Path]  # readable, even inside a private folder
    writable: Sequence[Path]

    @property
    def exposed(self) -> list[Path]:
        """The private paths that lie in a readable folder, and so have to be covered."""
        return [path for path in self.private if path.exists() and any(map(path.is_relative_to, self.system))]


@cache
def root_only_files() -> list[Path]:
    """The files in /etc that only root may read.

    If the gateway runs as root, its commands could otherwise read them.
    """
    return list(closed_to_others(Path("/etc").resolve())) if os.geteuid() == 0 else []


def closed_to_others(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.stat(follow_symlinks=False).st_mode & stat.S_IROTH:
                yield Path(entry)
            elif entry.is_dir(follow_symlinks=False):
                yield from closed_to_others(Path(entry))


def around(folder: Path, holes: Sequence[Path]) -> Iterator[Path]:
    """The fewest paths that cover a folder except for the paths in `holes`."""
    if any(map(folder.is_relative_to, holes)):
        return
    if not any(hole.is_relative_to(folder) for hole in holes):
        yield folder
    elif os.access(folder, os.R_OK):
        for entry in folder.iterdir():
            if not entry.is_symlink():
                yield from around(entry, holes)


def landlock(launch: Launch, allowed_paths: AllowedPaths, _: SandboxSettings) -> None:
    if sys.platform != "linux":
        raise Problem("it needs Linux")
    import py_landlock as kernel

    from agent.workspace.seccomp import ARCHITECTURES

    if os.uname().machine not in ARCHITECTURES:
        raise Problem(f"it needs an {' or '.join(ARCHITECTURES)} processor")
    try:
        version = kernel.get_abi_version()
    except kernel.LandlockError as error:
        raise Problem("this kernel does not have it switched on") from error
    if version < 3:
        raise Problem("it needs Linux 6.2 or later")
    fs, sockets = kernel.AccessFs, 1 << 16 if version >= 9 else 0  # the library has no name for named sockets yet
    everything = int(kernel.abi.get_supported_fs(version)) | sockets
    read = int(fs.READ_FILE | fs.READ_DIR | fs.EXECUTE)
    of_files = int(fs.READ_FILE | fs.WRITE_FILE | fs.EXECUTE | fs.TRUNCATE)
    rules = kernel.RulesetAttr(handled_access_fs=everything, scoped=kernel.abi.get_supported_scope(version))
    # Landlock already hides the environment and memory of outside processes, so /proc can be readable.
    readable = [part for folder in allowed_paths.system for part in around(folder, allowed_paths.private)]
    grants = dict.fromkeys([*readable, *allowed_paths.lent, Path("/proc"), Path("/sys/devices/system/cpu")], read)
    grants |= dict.fromkeys(map(Path, DEVICES), of_files)
    grants |= dict.fromkeys(allowed_paths.writable, everything & ~int(fs.MAKE_CHAR | fs.MAKE_BLOCK))
    launch.writable = [str(path) for path in allowed_paths.writable]
    launch.ruleset = ruleset = kernel.create_ruleset(rules)
    for path, access in grants.items():
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            continue
        try:
            allowed = access if path.is_dir() else access & of_files
            kernel.add_rule(ruleset, kernel.PathBeneathAttr(allowed_access=allowed, parent_fd=opened))
        finally:
            os.close(opened)


def firejail(launch: Launch, allowed_paths: AllowedPaths, settings: SandboxSettings) -> None:
    argv = [_program("firejail"), "--quiet", "--noprofile", "--caps.drop=all", "--nonewprivs", "--seccomp"]
    argv += ["--private-dev", "--ipc-namespace", "--deterministic-exit-code", "--deterministic-shutdown"]
    # Firejail shows everything by default. A whitelist hides the rest of its top folder; others need a blacklist.
    own, run = [*allowed_paths.lent, *allowed_paths.writable], Path("/run")
    shown = [*allowed_paths.system, *own]
    listed = [path for path in shown if len(path.parts) > 2 and not any(map(path.parents.__contains__, [run, *shown]))]
    tops = {Path(*path.parts[:2]) for path in listed}
    shut = [*around(Path("/"), [*shown, *tops, Path("/proc"), Path("/dev"), run / "firejail"])]
    for private in allowed_paths.exposed:
        shut += around(private, [path for path in own if path.is_relative_to(private)])
    argv += [f"--whitelist={path}" for path in listed] + [f"--blacklist={path}" for path in shut]
    argv += [
        f"--read-only={path}" for path in ("/", *listed, *allowed_paths.lent) if path not in allowed_paths.writable
    ]
    argv += [f"--read-write={path}" for path in allowed_paths.writable]
    argv += dict.fromkeys([*settings.firejail_args, "--net=none"])
    # Firejail adds variables of its own, so `env -i` resets them.
    variables = [f"{name}={value}" for name, value in launch.environment.items()]
    launch.argv = [*argv, "--", "/usr/bin/env", "-i", *variables, *launch.argv]


def bubblewrap(launch: Launch, allowed_paths: AllowedPaths, _: SandboxSettings) -> None:
    argv = [_program("bwrap"), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    argv += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in allowed_paths.system:
        argv += ["--ro-bind", str(path), str(path)]
    for name in SYSTEM:
        if os.path.islink(name) and name.count("/") == 1:
            argv += ["--symlink", os.readlink(name), name]
    for path in sorted(allowed_paths.exposed, reverse=True):
        argv += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
    for path in (*allowed_paths.lent, *allowed_paths.writable):
        argv += ["--bind" if path in allowed_paths.writable else "--ro-bind", str(path), str(path)]
    launch.argv = [*argv, "--remount-ro", "/", "--chdir", launch.folder, "--", *launch.argv]


def docker(launch: Launch, allowed_paths: AllowedPaths, settings: SandboxSettings) -> None:
    client, name, limits = _program("docker"), f"dovecote-{secrets.token_hex(8)}", launch.limits
    argv = [client, "run", "--rm", "--init", "--pull=never", f"--name={name}", f"--user={os.getuid()}:{os.getgid()}"]
    argv += ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only", "--tmpfs=/tmp", "--log-driver=none"]
    argv += [f"--memory={limits['max_memory_mb']}m", f"--memory-swap={limits['max_memory_mb']}m"]
    argv += [f"--cpus={min(limits['max_cpu_percent'] / 100, os.cpu_count() or 1):g}"]
    argv += [f"--pids-limit={limits['max_processes']}", f"--ulimit=nofile={limits['max_open_files']}"]
    argv += [f"--volume={path}:{path}:ro" for path in allowed_paths.lent] + [
        f"--volume={path}:{path}" for path in allowed_paths.writable
    ]
    argv += [f"--env={key}={value}" for key, value in launch.environment.items() if key not in ("PATH", "SHELL")]
    argv += ["--network=none"]
    launch.argv = [*argv, f"--workdir={launch.folder}", "--entrypoint=", settings.docker_image, *launch.argv]
    launch.environment = {
        key: value for key, value in os.environ.items() if key in ("PATH", "HOME") or key.startswith("DOCKER_")
    }
    launch.limits, launch.cleanup = {}, [client, "rm", "--force", name]


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise Problem(f"{name} is not installed")
    return path


BACKENDS: dict[str, Callable[[Launch, AllowedPaths, SandboxSettings], None]] = {
    backend.__name__: backend for backend in (bubblewrap, firejail, docker, landlock)
}
"""The most confining first."""
PROXIED = ("bubblewrap", "firejail")
"""Those in which the gateway can open its proxy's port. The others have no network at all."""
