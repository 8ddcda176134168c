"""The tarball and the Debian package that CPack makes."""

import os
import re
import shutil

from installed import Trial
from support import BUILD, calls, zones

AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


class Packages(Trial):
    def pack(self, generator, pattern):
        self.call(
            "cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder
        )
        (package,) = self.folder.glob(pattern)
        return package

    def assert_counts_for_an_ordinary_user(self, prefix):
        home = self.folder / "home"
        home.mkdir()
        home.chmod(0o777)
        self.folder.chmod(0o755)
        user = AS_NOBODY if os.geteuid() == 0 else []
        script = """cd && cp -r "$1/share/doc/lapse/examples/server" . && make -C server server &&
                    lapse run --memory -o run.lapse -- server/server crash"""
        path = f"{prefix}/bin:/usr/bin:/bin"
        self.call(*user, "sh", "-c", script, "sh", prefix, HOME=home, PATH=path, status=128 + 6)
        report = self.report(home / "run.lapse", "--event", "leaked")
        self.assertGreaterEqual(calls(report)["handle_request"], 1234)
        self.assertGreaterEqual(zones(report)["start_session"]["self"], 100 * 4096)

    def assert_works(self, prefix):
        if os.uname().machine == "x86_64":
            self.assert_counts_for_an_ordinary_user(prefix)
        self.build_with_pkg_config(prefix)
        self.assert_is_profiled("./app", prefix / "bin/lapse", LD_LIBRARY_PATH=prefix / "lib")
        self.build_with_cmake(
            "find_package(lapse REQUIRED)", "lapse::lapse", f"-DCMAKE_PREFIX_PATH={prefix}"
        )
        self.assert_is_profiled("b/app", prefix / "bin/lapse")

    def test_the_tarball(self):
        tarball = self.pack("TGZ", "lapse-*.tar.gz")
        self.call("tar", "xf", tarball)
        self.assert_works(self.folder / tarball.name.removesuffix(".tar.gz"))

    def packages_with_libraries_of(self, binary):
        found = self.call("dpkg", "--search", *(f"*/{name}" for name in self.needed(binary))).stdout
        architecture = self.call("dpkg", "--print-architecture").stdout.strip()
        return set(re.findall(rf"^(\S+):{architecture}: ", found, re.MULTILINE))

    def test_the_debian_package(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("this is not Debian")
        package = self.pack("DEB", "lapse_*.deb")
        # dpkg unpacks it in a root of its own, but checks its dependencies against this system's.
        root = self.folder / "root"
        for name in ("info", "updates"):
            (root / "var/lib/dpkg" / name).mkdir(parents=True)
        for name in ("status", "info/format"):
            shutil.copy(f"/var/lib/dpkg/{name}", root / "var/lib/dpkg" / name)
        dpkg = ["dpkg", f"--root={root}", "--force-not-root,bad-path", "--log=log"]
        self.call(*dpkg, "--unpack", package)
        # To configure it for real would run ldconfig, which that root lacks.
        self.call(*dpkg, "--no-act", "--configure", "lapse")
        self.assert_works(root / "usr")

        depends = self.call("dpkg-deb", "--field", package, "Depends").stdout
        self.assertEqual(
            {dependency.split()[0] for dependency in depends.split(",")},
            self.packages_with_libraries_of(root / "usr/bin/lapse"),
        )
        for path in ("man/man1/lapse.1.gz", "zsh/vendor-completions/_lapse", "doc/lapse/copyright"):
            self.assertTrue((root / "usr/share" / path).is_file(), path)
        self.assertIn("ldconfig", (root / "var/lib/dpkg/info/lapse.triggers").read_text())
        self.assertNotIn("ldconfig", (root / "var/lib/dpkg/info/lapse.postinst").read_text())
        copyright = (root / "usr/share/doc/lapse/copyright").read_text()
        self.assertIn("The lapse contributors", copyright)
        self.assertIn("libiberty", copyright)
        self.assertEqual(
            "preact" in copyright, b"/* preact" in (root / "usr/bin/lapse").read_bytes()
        )
