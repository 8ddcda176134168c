"""What the tests of `lapse serve` share."""

import functools
import http.client
import os
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

from support import LAPSE, Case

NAMESPACES = "unshare --map-root-user --net --pid --fork --kill-child --mount-proc".split()


def in_own_namespaces(test):
    """Runs the test again where it has a network of its own, and sees only its own processes."""

    @functools.wraps(test)
    def run(self):
        if os.environ.get("IN_OWN_NAMESPACES"):
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            return test(self)
        if subprocess.run([*NAMESPACES, "true"], capture_output=True).returncode != 0:
            self.skipTest("unshare is not allowed to make network and process namespaces")
        done = subprocess.run(
            [*NAMESPACES, sys.executable, "-B", "-m", "unittest", self.id()],
            env=os.environ | {"IN_OWN_NAMESPACES": "1", "PATH": os.environ["PATH"] + ":/usr/sbin"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    return run


class ServingCase(Case):
    def serve(self, *arguments):
        """Starts a server, which must stop cleanly with the test."""
        server = self.start(LAPSE, "serve", "--port", "0", *arguments)
        self.address = urlsplit(server.stdout.readline().strip())
        self.assertTrue(self.address.port, self.address.port or server.stderr.read())
        self.token = parse_qs(self.address.query)["token"][0]

        def stop():
            server.terminate()
            self.assertEqual(server.wait(), 0, server.stderr.read())

        self.addCleanup(stop)

    def ask(self, path, method="GET", at="127.0.0.1", **headers):
        """Returns the status and the text. A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        given = {name.replace("_", "-"): value for name, value in headers.items() if value}
        connection = http.client.HTTPConnection(at, self.address.port, timeout=60)
        try:
            connection.request(method, path, headers=given)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()
        finally:
            connection.close()
