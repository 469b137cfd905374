"""What a real server has logged."""

import json


def log_lines(server):
    """Each whole line but those of the greeting, which goes to standard output."""
    lines = server.log_path.read_text().split("\n")[:-1]
    return [json.loads(line) for line in lines if line.startswith("{")]


def worker_pids(server):
    """Of every worker that it has started, oldest first."""
    return [line["pid"] for line in log_lines(server) if line["message"].startswith("Booting")]
