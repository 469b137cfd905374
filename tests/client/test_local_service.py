"""The service that a client without an address starts. All of it is on loopback."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from hedgemeter import Client
from hedgemeter.client import local
from hedgemeter.errors import Misconfigured, Unavailable
from tests.support.panel import answer_invitation
from tests.support.programs import free_port, wait_until
from tests.support.studies import WARY

NOTEBOOK = """
import signal, sys
from hedgemeter import Client
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
print(Client(data_dir=sys.argv[1]).url, flush=True)
while True:
    try:
        sys.exit(sys.stdin.read())
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""


@pytest.fixture
def folder(tmp_path):
    """A data folder whose port no other test is given."""
    (tmp_path / "local").mkdir()
    (tmp_path / "local" / "port").write_text(str(free_port()))
    return tmp_path


@pytest.fixture
def notebook(folder):
    """Start a process that uses the service until its input ends."""
    with ExitStack() as stack:

        def start():
            command = [sys.executable, "-c", NOTEBOOK, folder]
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            process = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
            return stack.enter_context(process)

        yield start


def is_listening(url):
    with socket.socket() as caller:
        return not caller.connect_ex((urlsplit(url).hostname, urlsplit(url).port))


def processes_of(folder):
    everything = psutil.process_iter(["environ"])
    return [p for p in everything if str(folder) in (p.info["environ"] or {}).values()]


def test_a_study_and_its_link_are_good_next_time(tmp_path, arrays):
    with Client(data_dir=tmp_path / "new") as first:
        study = first.study(*arrays, name="Vehicles")
        assert "only on this machine" in study._repr_html_()
    assert not is_listening(first.url)
    with Client(data_dir=tmp_path / "new") as second:
        answer_invitation(study.invite_url, WARY)
        assert second.resume("Vehicles").wait().model == "wary"
    assert not (tmp_path / "new" / "local").stat().st_mode & 0o077


def test_two_notebooks_share_it_and_the_last_to_end_stops_it(notebook, folder):
    first, second = notebook(), notebook()
    (url,) = {each.stdout.readline().strip() for each in (first, second)}
    assert processes_of(folder)
    first.communicate()
    assert httpx.get(f"{url}/readyz").is_success
    second.communicate()
    assert not is_listening(url)
    wait_until(lambda: not processes_of(folder))


def test_it_outlives_an_interrupted_cell_and_not_a_killed_kernel(notebook, folder):
    kernel = notebook()
    url = kernel.stdout.readline().strip()
    wait_until(lambda: psutil.Process(kernel.pid).status() == psutil.STATUS_SLEEPING)
    os.killpg(kernel.pid, signal.SIGINT)
    assert kernel.stdout.readline() == "interrupted\n"
    assert httpx.get(f"{url}/readyz").is_success
    kernel.kill()
    kernel.wait()
    with Client(data_dir=folder) as restarted:  # While the service is still stopping.
        assert restarted.url == url
        assert not list(restarted.list_studies())
    kernel = notebook()
    kernel.stdout.readline()
    kernel.kill()
    wait_until(lambda: not processes_of(folder))
    assert not is_listening(url)


def test_killing_its_first_process_strands_nothing(folder):
    with Client(data_dir=folder) as api:
        started = processes_of(folder)
        (first,) = (each for each in started if each.parent() not in started)
        first.kill()
        wait_until(lambda: not processes_of(folder))
    with Client(data_dir=folder) as again:
        assert again.url == api.url


AS_ON_NFS = """
import errno, fcntl, os

def flock(file, kind, lock=fcntl.flock):
    if kind & fcntl.LOCK_EX and fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
        raise OSError(errno.EBADF, "Bad file descriptor")
    lock(file, kind)

fcntl.flock = flock
"""


def test_it_stops_where_an_exclusive_lock_needs_the_right_to_write(notebook, folder, monkeypatch):
    (folder / "sitecustomize.py").write_text(AS_ON_NFS)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    url, problems = notebook().communicate()
    assert url.startswith("http://127.0.0.1:"), problems
    wait_until(lambda: not processes_of(folder))


def test_a_hosted_notebook_gets_links_at_its_public_address(folder, arrays, monkeypatch):
    with Client(data_dir=folder):  # Its links are of no use there, so it cannot be shared.
        monkeypatch.setenv("HEDGEMETER_PUBLIC_URL", "https://hub.test/user/a/proxy/{port}")
        with Client(data_dir=folder) as hosted:
            study = hosted.study(*arrays)
            public = f"https://hub.test/user/a/proxy/{urlsplit(hosted.url).port}"
            assert study.invite_url.startswith(f"{public}/join/")
            assert "only on this machine" not in study._repr_html_()


def test_a_port_that_is_taken_is_left_for_this_run_only(folder, caplog):
    port = int((folder / "local" / "port").read_text())
    with socket.create_server(("127.0.0.1", port)), Client(data_dir=folder) as moved:
        assert urlsplit(moved.url).port > port
    assert f"Port {port} is in use" in caplog.text
    with Client(data_dir=folder) as back:
        assert urlsplit(back.url).port == port


def interfaces(monkeypatch, down=(), **found):
    entries = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in found.items()}
    states = {name: SimpleNamespace(isup=name not in down) for name in found}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


def test_the_machines_address_is_that_of_a_real_network(monkeypatch):
    unfit = {"lo": "127.0.0.1", "docker0": "192.0.2.1", "en0": "169.254.0.9", "en1": "192.0.2.2"}
    interfaces(monkeypatch, ["en1"], **unfit, tun0="192.0.2.3", wlan0="192.0.2.4")
    assert local.host_for(True) == "192.0.2.4"
    interfaces(monkeypatch, ["en1"], **unfit)
    with pytest.raises(Misconfigured, match="no network"):
        local.host_for(True)
    for wrong in ("0.0.0.0", "::", "example.org", "../x", ""):
        with pytest.raises(Misconfigured, match="IP address"):
            local.host_for(wrong)


def test_sharing_gives_links_at_another_address_beside_the_private_ones(folder, arrays):
    with Client(data_dir=folder) as private, Client(data_dir=folder, share="127.0.0.2") as shared:
        study = shared.resume(private.study(*arrays).id)
        assert urlsplit(study.invite_url).hostname == "127.0.0.2"
        answer_invitation(study.invite_url, WARY)
        assert private.resume(study.id).result().model == "wary"
        assert httpx.get(f"{shared.url}/v1/studies").status_code == 401
        assert not is_listening(shared.url.replace("127.0.0.2", "127.0.0.3"))


def test_a_deployments_settings_a_proxy_and_stray_modules_do_not_reach_it(folder, monkeypatch):
    nowhere = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("HEDGEMETER_REDIS_URL", f"redis://{nowhere}")
    monkeypatch.setenv("HEDGEMETER_API_KEYS", "another")
    monkeypatch.setenv("HEDGEMETER_DATA_DIR", str(folder))
    monkeypatch.setenv("http_proxy", f"http://{nowhere}")
    monkeypatch.setenv("no_proxy", "")
    (folder / "flask.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(folder)
    with Client(retries=0) as api:
        assert not list(api.list_studies())
    assert (folder / "hedgemeter.sqlite3").exists()


def test_a_start_that_fails_says_why(folder, monkeypatch):
    monkeypatch.setenv("HEDGEMETER_LOG_LEVEL", "loud")
    with pytest.raises(Unavailable, match="HEDGEMETER_LOG_LEVEL is not valid"):
        Client(data_dir=folder)
    with pytest.raises(Misconfigured, match="data_dir"):
        Client(data_dir=folder / "local" / "port")
