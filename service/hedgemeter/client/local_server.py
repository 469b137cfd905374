"""A script that runs a command of Hedgemeter's until nobody uses it: `USERS_FILE serve …`.

Each user holds a shared lock on USERS_FILE, which the system takes back however the user ends.
The server watches that lock itself, so there is no other process whose death could strand it. It
also inherits a lock that tells newcomers that there is a server.
"""

import fcntl
import os
import runpy
import signal
import sys
import threading


def stop_when_unused(users_path: str, server_thread: int) -> None:
    users = os.open(users_path, os.O_RDWR)  # On NFS, an exclusive lock needs the right to write.
    fcntl.flock(users, fcntl.LOCK_EX)  # Newcomers now wait for the server to end.
    signal.pthread_kill(server_thread, signal.SIGTERM)


# The server forks so that it can outlive its parent, which need not be the last user.
if __name__ == "__main__" and not os.fork():
    watched = sys.argv.pop(1), threading.get_ident()
    threading.Thread(target=stop_when_unused, args=watched, daemon=True).start()
    runpy.run_module("hedgemeter", run_name="__main__")
