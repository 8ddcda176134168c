"""What the trials of installing share. They work in a folder outside the checkout."""

import json
import shutil
from pathlib import Path

from support import BUILD, LAPSE, Case, calls

APP = Path(__file__).parent / "app"


class Trial(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(APP, self.folder, dirs_exist_ok=True)

    def instrument_for_tracy(self):
        shutil.copy(APP / "for_tracy.c", self.folder / "app.c")

    def install(self):
        """Returns the prefix, which is no longer where it was installed."""
        self.call("cmake", "--install", BUILD, "--prefix", "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def build_with_cmake(self, finding, target, *options, **variables):
        (self.folder / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.21)\nproject(app C)\n{finding}\n"
            f"add_executable(app app.c)\ntarget_link_libraries(app {target})\n"
        )
        self.call("cmake", "-S.", "-Bb", *options, **variables)
        self.call("cmake", "--build", "b", **variables)

    def build_with_pkg_config(self, prefix, *flags, is_static=False, package="lapse"):
        options = ["--static"] if is_static else []
        path = prefix / "lib/pkgconfig"
        found = self.call(
            "pkg-config", *options, "--cflags", "--libs", package, PKG_CONFIG_PATH=path
        )
        self.call("cc", *options, *flags, "app.c", "-o", "app", *found.stdout.split())

    def needed(self, binary):
        lines = self.call("objdump", "-p", binary).stdout.splitlines()
        return {line.split()[1] for line in lines if "NEEDED" in line}

    def assert_is_profiled(self, app, lapse=LAPSE, **variables):
        self.call(lapse, "run", "-o", "app.lapse", app, **variables)
        report = json.loads(self.call(lapse, "report", "app.lapse", "--format", "json").stdout)
        self.assertEqual(calls(report), {"main": 1, "work": 3})
