"""scripts/setup on systems that lack something. Its PATH holds only stand-ins and plain tools."""

import shutil

from support import SOURCE, Case


class Setup(Case):
    def setup(self, status, **stand_ins):
        for name in ("bash", "env", "grep", "sort", "tr"):
            (self.folder / name).symlink_to(shutil.which(name))
        for name, body in stand_ins.items():
            path = self.folder / name.replace("_", "-")
            path.write_text(f"#!/bin/sh\n{body}\n")
            path.chmod(0o755)
        return self.call(SOURCE / "scripts/setup", "demo", status=status, PATH=self.folder).stderr

    def test_without_apt_it_lists_the_packages_and_goes_on(self):
        self.assertRegex(self.setup(0), "no apt-get.* cmake .* libstb-dev ")

    def test_without_sudo_it_says_what_root_must_run(self):
        message = self.setup(2, apt_get="exit 1", dpkg_query="exit 1", id="echo 1000")
        self.assertRegex(message, "As root, run:\n +apt-get install cmake ")

    def test_with_sudo_it_installs_only_what_is_missing(self):
        self.setup(
            0,
            apt_get='echo "$AS $*" >>log',
            dpkg_query='[ "$4" = libstb-dev ] || echo installed',
            id="echo 1000",
            sudo='AS=root "$@"',
        )
        self.assertRegex(
            (self.folder / "log").read_text(), r"^root update.*\nroot install( -\S+)* libstb-dev\n$"
        )
