"""A MariaDB server of the tests' own, on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pymysql

PROGRAM = shutil.which("mariadbd", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
_START_SECONDS = 60
_SMALL = ["--no-defaults", "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--skip-name-resolve"]


class MariaDb(NamedTuple):
    """A running server."""

    port: int
    socket: str

    def connect(self, database=None):
        """Return a connection as its administrator."""
        return pymysql.connect(
            unix_socket=self.socket, user="root", database=database, autocommit=True, ssl_disabled=True
        )


def free_port():
    """Return a port on loopback at which nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_mariadb(folder):
    """Set up a server in an empty folder, and run it during the block."""
    options = [*_SMALL, f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    setup = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
    subprocess.run(setup, check=True, capture_output=True)
    server = MariaDb(free_port(), f"{folder}/socket")
    address = ["--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={server.socket}"]
    with subprocess.Popen(
        [PROGRAM, *options, *address, f"--log-error={folder}/log.err"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            _wait_for(Path(folder, "log.err"), process)
            yield server
        finally:
            process.kill()


def _wait_for(log, process):
    deadline = time.monotonic() + _START_SECONDS
    while not (log.exists() and "ready for connections" in log.read_text()):
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
