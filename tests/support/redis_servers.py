"""Real Redis servers on loopback: alone, behind Sentinel, or as a Cluster."""

import signal
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.programs import free_port, require, wait_until

HOST = "127.0.0.1"
SERVICE = "hedgemeter"
SLOTS = 16384
# How long a master is silent before it is replaced. A busy test machine can stall for less.
FAILURE_MILLISECONDS = 1000


class RedisServer:
    """One redis-server process. `client` speaks to it in text.

    With a `certificate`, a self-signed one in a file with its key, it speaks only mutual TLS.
    """

    def __init__(self, folder, arguments, configuration, password=None, certificate=None):
        self.port = free_port()
        self.password = password
        files = ("ssl_ca_certs", "ssl_certfile") if certificate else ()
        self.tls_options = dict.fromkeys(files, str(certificate))
        self.folder = folder / f"redis-{self.port}"
        self.folder.mkdir(parents=True)
        self.client = redis.Redis(
            HOST,
            self.port,
            password=password,
            decode_responses=True,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            ssl=bool(certificate),
            ssl_check_hostname=False,
            **self.tls_options,
        )
        settings = f"bind {HOST}\nport {self.port}\nlogfile redis.log\n{configuration}\n"
        if password:
            settings += f'requirepass "{password}"\n'
        if certificate:
            settings += f"port 0\ntls-port {self.port}\ntls-replication yes\ntls-cluster yes\n"
            for file in ("ca-cert", "cert", "key"):
                settings += f'tls-{file}-file "{certificate}"\n'
        (self.folder / "redis.conf").write_text(settings)
        self._command = [require("redis-server"), self.folder / "redis.conf", *map(str, arguments)]

    @property
    def url(self):
        return _url([self])

    def start(self):
        """Start, or start again on the same port and files."""
        self._process = subprocess.Popen(self._command, cwd=self.folder)
        wait_until(self._answers, ignoring=redis.ConnectionError)

    def kill(self):
        """As `kill -9`."""
        self._process.kill()
        self._process.wait()
        self.client.connection_pool.disconnect()

    @contextmanager
    def frozen(self):
        """Keep its connections open, but answer nothing."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    @contextmanager
    def cut_off(self):
        """Keep this replica from its master, while Sentinels and the Cluster still see it."""
        self.client.config_set("masteruser", "nobody", "masterauth", "wrong")
        self.client.client_kill_filter(_type="master")
        try:
            yield
        finally:
            self.client.config_set("masteruser", "", "masterauth", self.password or "")

    def is_master(self):
        return self.client.info("replication")["role"] == "master"

    def wait_for_replicas(self, count):
        """Wait until so many replicas confirm a write."""

        def confirmed():
            with self.client.pipeline(transaction=False) as pipeline:
                # FUNCTION FLUSH is replicated, and needs no key that this server must own.
                return pipeline.function_flush().wait(count, 100).execute()[1] >= count

        wait_until(confirmed)

    def _answers(self):
        if self._process.poll() is not None:
            log = self.folder / "redis.log"
            raise RuntimeError(f"redis-server ended. {log.read_text() if log.exists() else ''}")
        return self.client.ping()


@contextmanager
def _running(server):
    try:
        server.start()
        yield server
    finally:
        server.kill()


def redis_server(tmp_dir, *arguments, password=None, certificate=None):
    """A server whose data survives `kill()`. `arguments` are as on its command line."""
    configuration = 'appendonly yes\nsave ""\nrepl-diskless-sync-delay 0\n'
    if password:
        configuration += f'masterauth "{password}"\n'
    return _running(RedisServer(tmp_dir, arguments, configuration, password, certificate))


@dataclass
class SentinelGroup:
    servers: list[RedisServer]
    sentinels: list[RedisServer]
    url: str

    @property
    def master(self):
        """The server that the first Sentinel names now."""
        port = self.sentinels[0].client.sentinel_master(SERVICE)["port"]
        return next(server for server in self.servers if server.port == port)

    @property
    def replicas(self):
        master = self.master
        return [server for server in self.servers if server is not master]

    def fail_over(self):
        """Have a replica promoted, whether or not the master is well. Returns the new master."""
        old = self.master
        wait_until(
            lambda: (
                self.master is not old
                or self.sentinels[0].client.execute_command("SENTINEL FAILOVER", SERVICE)
            ),
            ignoring=redis.ResponseError,
        )
        wait_until(lambda: self.master is not old)
        return self.master


@contextmanager
def sentinel_group(
    tmp_dir, *arguments, replicas=1, sentinels=1, failure_ms=FAILURE_MILLISECONDS, **security
):
    """A master, its replicas, and Sentinels that know them all. `security` is as for a server."""
    with ExitStack() as stack:
        master = stack.enter_context(redis_server(tmp_dir, *arguments, **security))
        following = (*arguments, "--replicaof", HOST, master.port)
        followers = [
            stack.enter_context(redis_server(tmp_dir, *following, **security))
            for _ in range(replicas)
        ]
        master.wait_for_replicas(replicas)
        configuration = (
            f"sentinel monitor {SERVICE} {HOST} {master.port} {sentinels // 2 + 1}\n"
            f"sentinel down-after-milliseconds {SERVICE} {failure_ms}\n"
            f"sentinel failover-timeout {SERVICE} 5000\n"
        )
        if password := master.password:
            configuration += f'sentinel auth-pass {SERVICE} "{password}"\n'
        watchers = [
            stack.enter_context(
                _running(RedisServer(tmp_dir, ["--sentinel"], configuration, **security))
            )
            for _ in range(sentinels)
        ]

        def knows_everyone(watcher):
            state = watcher.client.sentinel_master(SERVICE)
            return (state["num-slaves"], state["num-other-sentinels"]) == (replicas, sentinels - 1)

        wait_until(lambda: all(map(knows_everyone, watchers)))
        options = {"sentinel_password": password} if password else {}
        url = _url(watchers, "+sentinel", f"/{SERVICE}", **options)
        yield SentinelGroup([master, *followers], watchers, url)


@dataclass
class Cluster:
    """`replicas[i]`, if there are any, starts as the replica of `masters[i]`."""

    masters: list[RedisServer]
    replicas: list[RedisServer]
    url: str


@contextmanager
def redis_cluster(
    tmp_dir, *arguments, masters=3, replicated=False, failure_ms=FAILURE_MILLISECONDS, **security
):
    """Masters that share the slots evenly, each with one replica if `replicated`."""
    with ExitStack() as stack:
        bus_ports = [free_port() for _ in range(masters * (1 + replicated))]
        clustered = (*arguments, "--cluster-enabled", "yes", "--cluster-node-timeout", failure_ms)
        nodes = [
            stack.enter_context(
                redis_server(tmp_dir, *clustered, "--cluster-port", port, **security)
            )
            for port in bus_ports
        ]
        cluster = Cluster(nodes[:masters], nodes[masters:], _url(nodes, "+cluster"))
        for i, node in enumerate(cluster.masters):
            first, end = SLOTS * i // masters, SLOTS * (i + 1) // masters
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", first, end - 1)
            node.client.execute_command("CLUSTER", "SET-CONFIG-EPOCH", i + 1)
        for i, node in enumerate(nodes):
            for other, bus_port in zip(nodes[:i], bus_ports, strict=False):
                node.client.execute_command("CLUSTER", "MEET", HOST, other.port, bus_port)
        for master, replica in zip(cluster.masters, cluster.replicas, strict=False):
            _follow(replica, master)

        def knows_everyone(node):
            is_up = "cluster_state:ok" in node.client.execute_command("CLUSTER", "INFO")
            known = node.client.execute_command("CLUSTER", "NODES")
            return is_up and known.count("slave") == len(cluster.replicas)

        wait_until(lambda: all(map(knows_everyone, nodes)))
        for master in cluster.masters:
            master.wait_for_replicas(int(replicated))
        yield cluster


def node_id(node):
    return node.client.execute_command("CLUSTER", "MYID")


def _follow(replica, master):
    wait_until(
        lambda: replica.client.execute_command("CLUSTER", "REPLICATE", node_id(master)),
        ignoring=redis.ResponseError,
    )


def _url(servers, topology="", path="", **options):
    password, tls_options = servers[0].password, servers[0].tls_options
    scheme = ("rediss" if tls_options else "redis") + topology
    credentials = f":{quote(password, safe='')}@" if password else ""
    hosts = ",".join(f"{HOST}:{server.port}" for server in servers)
    query = urlencode(tls_options | options, safe="/", quote_via=quote)
    return f"{scheme}://{credentials}{hosts}{path}?{query}".removesuffix("?")
