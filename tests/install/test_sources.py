"""lapse as a part of another CMake project, which needs only a C compiler."""

import shutil

from installed import Trial
from support import SOURCE

# These fail as soon as the build asks for more.
ONLY_C = {"CXX": "/bin/false", "PKG_CONFIG": "/bin/false"}


class Sources(Trial):
    def setUp(self):
        super().setUp()
        self.sources = self.folder / "lapse"
        left_out = shutil.ignore_patterns(".git", "build", ".cache", "node_modules")
        shutil.copytree(SOURCE, self.sources, ignore=left_out)

    def assert_only_the_library_was_built(self, name):
        built = self.folder / "b"
        libraries = {path.name for path in built.rglob("lib*") if path.suffix in (".a", ".so")}
        self.assertEqual(libraries, {name})
        self.assertEqual({path.name for path in built.rglob("*.o")}, {"app.c.o", "lapse.c.o"})
        self.assertNotRegex((built / "CMakeCache.txt").read_text(), "CXX_COMPILER|PKG_CONFIG|NPM")
        self.assert_is_profiled("b/app")

    def test_fetch_content(self):
        git = ["git", "-C", self.sources, "-c", "user.name=test", "-c", "user.email="]
        for step in ("init -b main", "add .", "commit --no-gpg-sign -m sources"):
            self.call(*git, *step.split())
        self.build_with_cmake(
            "include(FetchContent)\n"
            f"FetchContent_Declare(lapse GIT_REPOSITORY {self.sources.as_uri()} GIT_TAG main)\n"
            "FetchContent_MakeAvailable(lapse)",
            "lapse::lapse",
            **ONLY_C,
        )
        self.assert_only_the_library_was_built("liblapse.a")

    def test_add_subdirectory(self):
        before = sorted(self.sources.rglob("*"))
        self.build_with_cmake(
            "add_subdirectory(lapse)", "lapse::lapse", "-DBUILD_SHARED_LIBS=ON", **ONLY_C
        )
        self.assert_only_the_library_was_built("liblapse.so")
        self.assertEqual(sorted(self.sources.rglob("*")), before)

    def test_tracys_macros(self):
        self.instrument_for_tracy()
        finding = "add_subdirectory(lapse)\nadd_compile_definitions(TRACY_ENABLE)"
        self.build_with_cmake(finding, "lapse::tracy", **ONLY_C)
        self.assert_only_the_library_was_built("liblapse.a")
