"""What the system tests share. CTest says where the build is."""

import json
import os
import resource
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
LAPSE = BUILD / "bin" / "lapse"
FIGURES = BUILD / "tests" / "figures_static"
FRAMES = BUILD / "tests" / "frames_static"
PROCESSES = BUILD / "tests" / "processes_static"
MS = 1_000_000
SANITIZED = "sanitize" in os.environ["BUILD_FLAGS"]
# A program that links a sanitized library needs the sanitizer's runtime.
LINK_FLAGS = os.environ["BUILD_FLAGS"].split()

not_sanitized = unittest.skipIf(SANITIZED, "a sanitizer cannot run this")
needs_root = unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
not_thread_sanitized = unittest.skipIf(
    "thread" in os.environ["BUILD_FLAGS"], "ThreadSanitizer cannot run this"
)


def program(name):
    return BUILD / "tests" / name


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LAPSE_")}
    return inherited | {name: str(value) for name, value in variables.items()}


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def zones(report):
    return {zone["name"]: zone for zone in report["zones"]}


def sums(report):
    """Each zone's calls, self and total."""
    return {z["name"]: (z["calls"], z["self"], z["total"]) for z in report["zones"]}


def calls(report):
    return {zone["name"]: zone["calls"] for zone in report["zones"]}


def edge_calls(report):
    return {(edge["caller"], edge["callee"]): edge["calls"] for edge in report["edges"]}


def warnings(report):
    counts = {}
    for warning in report["warnings"]:
        counts[warning["code"]] = counts.get(warning["code"], 0) + warning["count"]
    return counts


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("it did not happen in time")
        time.sleep(0.02)
    return result


class Case(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command, status=0, input="", before=None, **variables):
        done = subprocess.run(
            [word if isinstance(word, bytes) else str(word) for word in command],
            cwd=self.folder,
            env=environment(**variables),
            input=input.encode(),
            capture_output=True,
            preexec_fn=before,
            timeout=300,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *command, **variables):
        """Starts a program in a process group of its own, and ends it with the test."""
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def report(self, source="run.lapse", *options):
        return json.loads(self.call(LAPSE, "report", source, "--format", "json", *options).stdout)

    def profile(self, *command, **keywords):
        """Runs the command under `lapse run`, and returns its report. self.ran is the run."""
        self.ran = self.call(LAPSE, "run", "-o", "run.lapse", "--", *command, **keywords)
        return self.report()

    def refusal(self, *arguments):
        done = self.call(LAPSE, *arguments, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def in_own_mounts(self, script):
        """A command that runs the script where its mounts are seen by nobody else."""
        unshare = ["unshare", "--mount", "--map-root-user"]
        if subprocess.run(unshare + ["true"], capture_output=True).returncode != 0:
            self.skipTest("cannot make a mount namespace")
        return unshare + ["sh", "-c", script]

    def start_obeying(self, clock="own clock", **variables):
        """Starts a program with two threads in zones, which `tell` gives orders to."""
        self.host = self.start(FRAMES, "obeys", clock, **variables)
        self.assertEqual(self.host.stdout.readline(), "ready\n")
        return self.host.pid

    def tell(self, *orders):
        for order in orders:
            print(order, file=self.host.stdin, flush=True)
            self.assertEqual(self.host.stdout.readline(), "done\n")
