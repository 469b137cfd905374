import json
import subprocess
import sys

from hedgemeter.api.middleware import logs

# Run by path, which spares the import of the API.
WORKER = f"""
import logging, os, runpy, threading, warnings
logs = runpy.run_path({logs.__file__!r})
logs["configure"]("warning")
if os.fork():
    os.wait()
else:
    logging.getLogger("library").warning("Could not read confidential")
    warnings.warn("confidential")
    thread = threading.Thread(target=int, args=["confidential"])
    thread.start()
    thread.join()
    served = [logs["Served"](0, "id", "GET", "/route", status, 0.5) for status in (200, 404, 503)]
    logs["log_requests"](served)
"""


def test_a_worker_logs_where_others_spoke_but_not_their_words():
    log = subprocess.run([sys.executable, "-c", WORKER], capture_output=True, text=True).stderr
    assert "confidential" not in log
    library, warning, thread, request = map(json.loads, log.splitlines())
    assert (library["logger"], library["message"]) == ("library", "Logged at <string>:8")
    assert warning["message"] == "UserWarning at <string>:9"
    assert thread["exceptions"][0]["type"] == "ValueError"
    assert (request["status"], request["duration_ms"]) == (503, 500)
