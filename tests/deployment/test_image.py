"""The Dockerfile, built and run with buildah. This needs root, but no engine and no registry."""

import json
import os
import re
import shutil
import signal
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from tests.deployment.manifests import ROOT, container_of, of_kind, render
from tests.support.programs import ProgramFailed, free_port, require, run, wait_until
from tests.support.redis_servers import HOST, redis_server

KEY = "a-key-that-is-only-for-this-test-0123456789"
BUNDLED_REDIS = "hedgemeter-redis:6379"
PREDICTIONS = {
    "labels": ["cat", "dog"] * 20,
    "predictions": {"precise": ["cat"] * 40, "cautious": [["cat", "dog"]] * 40},
}
MOUNTED_BY_BUILDAH = {"dev", "proc", "run", "sys"}
# buildah passes on no signal, so the entry point is stopped by its own process id.
NOTING_ITS_ID = 'echo $$ > /tmp/pid && exec "$0" "$@"'


class Container:
    """The image that the Dockerfile makes, unpacked and ready to run."""

    def __init__(self, folder, base_archive):
        storage = (f"--root={folder}/storage", f"--runroot={folder}/run", "--storage-driver=vfs")
        self._buildah = ("buildah", *storage)
        self._import_base(base_archive)
        options = ("--isolation=chroot", "--pull-never", "--build-arg=BASE_IMAGE=localhost/base")
        self.buildah("build", *options, "--tag=localhost/hedgemeter", ROOT)
        self._name = self.buildah("from", "--pull-never", "localhost/hedgemeter")
        self.root = Path(self.buildah("mount", self._name))
        self.config = json.loads(self.buildah("inspect", self._name))["OCIv1"]["config"]

    def buildah(self, *arguments):
        return run(*self._buildah, *arguments).strip()

    def command(self, arguments, environment=None, volumes=None):
        """The command line that runs `arguments` in the container, on a read-only root."""
        options = [f"--env={name}={value}" for name, value in (environment or {}).items()]
        # buildah has no --read-only, so each folder is mounted over itself.
        mounts = {
            f"/{folder.name}": (folder, "ro")
            for folder in self.root.iterdir()
            if folder.name not in MOUNTED_BY_BUILDAH and not folder.is_symlink()
        }
        mounts |= {inside: (outside, "rw") for inside, outside in (volumes or {}).items()}
        options += [f"--volume={outside}:{at}:{mode}" for at, (outside, mode) in mounts.items()]
        return [*self._buildah, "run", "--isolation=chroot", *options, self._name, *arguments]

    def _import_base(self, archive):
        base = self.buildah("from", "scratch")
        self.buildah("add", base, archive, "/")
        # pip must reach its index as this machine does.
        self.buildah("copy", base, ssl.get_default_verify_paths().cafile, "/etc/trusted.pem")
        index = [f"--env={name}={os.environ[name]}" for name in {"PIP_INDEX_URL"} & set(os.environ)]
        path = "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin"
        self.buildah("config", path, "--env=PIP_CERT=/etc/trusted.pem", *index, base)
        self.buildah("commit", "--rm", base, "localhost/base")


@pytest.fixture(scope="module")
def base_archive(pytestconfig, tmp_path_factory):
    """Debian with Python and nothing else. It is kept between runs."""
    if os.geteuid() != 0:
        pytest.skip("debootstrap and buildah's chroot isolation need root")
    archive = pytestconfig.cache.mkdir("image") / "bookworm.tar"
    if not archive.exists():
        root = tmp_path_factory.mktemp("debian")
        run("debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", root)
        unfinished = archive.with_suffix(f".{os.getpid()}")
        run("tar", "--create", "--exclude=*.deb", "--file", unfinished, "--directory", root, ".")
        unfinished.rename(archive)
        shutil.rmtree(root)
    return archive


@pytest.fixture(scope="module")
def container(base_archive, tmp_path_factory):
    require("buildah")
    folder = tmp_path_factory.mktemp("buildah")
    try:
        yield Container(folder, base_archive)
    finally:
        shutil.rmtree(folder)


@pytest.fixture
def volumes(tmp_path):
    """Empty folders to mount, by their path in the container."""
    folders = {inside: tmp_path / inside.strip("/") for inside in ("/tmp", "/data")}
    for folder in folders.values():
        folder.mkdir()
        folder.chmod(0o777)
    return folders


@contextmanager
def serving(container, arguments, environment, volumes):
    """Run the entry point on loopback, and yield a function that calls it with the key."""
    port = free_port()
    arguments = [*container.config["Entrypoint"], *arguments, "--host=127.0.0.1", f"--port={port}"]
    command = container.command(["sh", "-c", NOTING_ITS_ID, *arguments], environment, volumes)

    def call(method, path, **options):
        url, headers = f"http://127.0.0.1:{port}{path}", {"Authorization": f"Bearer {KEY}"}
        reply = requests.request(method, url, headers=headers, timeout=60, **options)
        assert reply.ok, reply.text
        return reply

    def is_ready():
        assert process.poll() is None, "The container ended."
        return call("GET", "/readyz")

    with subprocess.Popen(command) as process:
        try:
            wait_until(is_ready, timeout=120, ignoring=requests.ConnectionError)
            yield call
        finally:
            if process.poll() is None:
                os.kill(int((volumes["/tmp"] / "pid").read_text()), signal.SIGTERM)
    assert process.returncode == 0


def answer_a_question(call):
    """Upload a file, start a session on it and answer once. Returns the session's path."""
    dataset = call("POST", "/v1/datasets", json=PREDICTIONS).json()
    session = call("POST", "/v1/sessions", json={"dataset_id": dataset["id"]}).json()
    path = f"/v1/sessions/{session['id']}"
    call("POST", f"{path}/answers", json={"question_id": session["question"]["id"], "choice": "a"})
    return path


def pod_environment(objects, secret):
    """The service's variables as a kubelet would fill them in."""
    environment = {}
    for variable in container_of(objects)["env"]:
        if source := variable.get("valueFrom"):
            value = secret[source["secretKeyRef"]["key"]]
        else:
            value = re.sub(r"\$\((\w+)\)", lambda name: environment[name[1]], variable["value"])
        environment[variable["name"]] = value
    return environment


def test_it_runs_as_a_user_who_is_not_root_and_the_root_is_read_only(container):
    assert run(*container.command(["id", "-u"])).strip() == "10001"
    assert (container.root / "data").stat().st_uid == 10001
    with pytest.raises(ProgramFailed, match="Read-only file system"):
        run(*container.command(["touch", "/var/tmp/file"]))


def test_it_has_only_locked_packages_and_no_source_tree(container):
    def pins(text):
        return set(re.findall(r"^(\S+==\S+)", text.lower().replace("_", "-"), re.MULTILINE))

    installed = pins(run(*container.command(["pip", "freeze"])))
    assert any(pin.startswith("gunicorn==") for pin in installed)
    assert installed <= pins((ROOT / "requirements.lock").read_text())
    assert not (container.root / "source").exists()


def test_by_default_it_keeps_answers_in_its_volume(container, volumes):
    arguments, environment = container.config["Cmd"], {"HEDGEMETER_API_KEYS": KEY}
    with serving(container, [*arguments, "--demo"], environment, volumes) as call:
        path = answer_a_question(call)
        assert "swagger" in call("GET", "/docs").text
    with serving(container, arguments, environment, volumes) as call:
        assert call("GET", path).json()["answered"] == 1


def test_it_serves_as_the_deployment_runs_it_on_the_bundled_redis(container, volumes, tmp_path):
    objects = render("bundled-redis")
    [configuration] = of_kind(objects, "ConfigMap")
    included = tmp_path / "bundled.conf"
    included.write_text(configuration["data"]["redis.conf"].replace("dir /data", ""))
    with redis_server(tmp_path, "--include", included, password="0a1b2c") as redis:
        environment = pod_environment(objects, {"api-keys": KEY, "redis-password": redis.password})
        url = environment["HEDGEMETER_REDIS_URL"]
        environment["HEDGEMETER_REDIS_URL"] = url.replace(BUNDLED_REDIS, f"{HOST}:{redis.port}")
        pod = container_of(objects)
        del volumes["/data"]
        with serving(container, pod["args"], environment, volumes) as call:
            path = answer_a_question(call)
            redis.kill()
            redis.start()
            assert call("GET", path).json()["answered"] == 1
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                call("GET", pod[probe]["httpGet"]["path"])
        assert redis.client.config_get("appendfsync") == {"appendfsync": "always"}


def test_a_pod_whose_redis_url_is_empty_does_not_keep_answers_to_itself(container, volumes):
    objects = render("external-redis")
    environment = pod_environment(objects, {"api-keys": KEY, "redis-url": ""})
    arguments = ["hedgemeter", "serve", f"--port={free_port()}"]
    with pytest.raises(ProgramFailed, match="HEDGEMETER_DATA_DIR"):
        run(*container.command(["timeout", "60", *arguments], environment, volumes))
