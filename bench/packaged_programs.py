"""Jobs for programs from Debian's packages. Each prints the same text at every run."""

from dataclasses import dataclass
from pathlib import Path

SCRIPTS = Path(__file__).parent / "programs" / "packaged"
PYTHON_TESTS = {
    "signals": "test_signal",
    "threads": "test_threading test_thread test_queue",
    "subprocess": "test_subprocess",
    "ctypes, faulthandler": "test_ctypes test_faulthandler",
    # That one fails with Debian's OpenSSL, with or without lapse.
    "ssl": "--ignore test_dh_params test_ssl",
    "language": "test_json test_re test_exceptions test_generators test_decimal test_hashlib",
}


@dataclass(frozen=True)
class Job:
    name: str
    binary: str  # how the name of the file that does the work begins
    script: str  # for bash, with $DATA, $SOURCES and $SCRIPTS set
    is_left_alone: bool = False


def python_tests(topic: str, modules: str) -> Job:
    """Only the verdicts are kept: the rest holds times, ports and process ids."""
    script = f"""
        /usr/bin/python3 -m test --timeout 100 --junit-xml tests.xml {modules} >log 2>&1 ||
            {{ grep -E '^(FAIL|ERROR|Fatal|test .* failed)' log; false; }}
        /usr/bin/python3 $SCRIPTS/verdicts.py tests.xml"""
    return Job(f"python3 tests: {topic}", "python3", script)


GIT = """
    export GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.org,DATE=2020-01-01T00:00Z}
    git init -q -b main . && cp -r /usr/include/{stb,nlohmann} . && git add . && git commit -qm one
    sed -i 's/int /long /' stb/*.h && git commit -qam two && git gc -q --aggressive
    git fsck && git log --stat && git blame stb/stb_image.h | cksum
    git diff --histogram HEAD~ | cksum && git grep --threads 2 -cE 'str[a-z]+\\('"""
OPENSSL = """
    key=000102030405060708090a0b0c0d0e0f
    cp $DATA big
    # Each mask hides more of the CPU's features, so that other assembly runs.
    for mask in '' '~0x0:~0xffffffff' '~0x1200020200000000:0'; do
        [ -z "$mask" ] || export OPENSSL_ia32cap=$mask
        for cipher in aes-256-{cbc,ctr,cfb} chacha20 camellia-256-cbc; do
            options="-$cipher -K $key$key -iv $key"
            openssl enc $options -in big -out secret && cksum secret
            openssl enc -d $options -in secret | cmp - big
        done
        for hash in md5 sha1 sha256 sha512 sha3-256 blake2b512; do openssl dgst -$hash big; done
        openssl mac -cipher aes-128-gcm -macopt hexkey:$key -macopt hexiv:$key -in big gmac
        openssl mac -macopt hexkey:$key$key -in big poly1305
        for kind in RSA 'EC -pkeyopt ec_paramgen_curve:P-256' ED25519; do
            openssl genpkey -quiet -algorithm $kind -out key
            openssl pkeyutl -sign -rawin -inkey key -in $DATA -out signature
            openssl pkeyutl -verify -rawin -inkey key -in $DATA -sigfile signature
        done
    done"""
X264 = """
    head -c $((352 * 288 * 3 / 2 * 20)) $DATA >in.yuv
    for options in '--preset slow' '--preset fast --no-asm' '--output-depth 10 --asm sse4.2'; do
        x264 --quiet --no-progress --threads 2 $options --input-res 352x288 -o out.264 in.yuv 2>log
        cksum out.264
    done"""
FFMPEG = """
    ffmpeg -v error -f lavfi -i testsrc2=d=1 -f lavfi -i sine=d=1 -map 0 -map 0 -map 0 -map 1 \\
        -threads 2 -c:v:0 libx264 -c:v:1 mpeg4 -c:v:2 libvpx-vp9 -cpu-used 5 -c:a aac \\
        -fflags +bitexact out.mkv
    ffmpeg -v error -i out.mkv -map 0 -vf scale=640:480,format=rgb24 -f framecrc -"""
GDB = """
    gcc -g -o deep $SOURCES/deep.c
    gdb -q -nx -batch -ex 'break main' -ex 'run 1' -ex backtrace -ex 'disassemble /s' -ex next \\
        -ex 'python print(gdb.selected_frame().name())' -ex 'info functions ^str' -ex continue \\
        ./deep | sed -E 's/0x[0-9a-f]+|process [0-9]+//g'"""

JOBS = [
    Job("git", "git", GIT),
    Job("sqlite3", "libsqlite3", "sqlite3 base <$SCRIPTS/queries.sql"),
    Job("openssl", "libcrypto", OPENSSL),
    Job("g++", "cc1plus", "g++ -O1 -o out $SOURCES/matcher.cpp && cksum out && ./out 1"),
    Job("clang++", "libLLVM", "clang++ -O1 -o out $SOURCES/matcher.cpp && cksum out && ./out 1"),
    Job("x264", "libx264", X264),
    Job("ffmpeg", "libavcodec", FFMPEG),
    Job("Node.js", "node|libnode", "node $SCRIPTS/work.js"),
    Job(
        "gofmt (Go)",
        "gofmt",
        "gofmt $(go env GOROOT)/src/go/types/*.go | cksum",
        is_left_alone=True,
    ),
    Job("ripgrep (Rust)", "rg", r"rg -j2 -ci '\w+_t\s+\w+\(' /usr/include/ | sort"),
    Job("perl", "perl", "pod2text /usr/share/perl/*.*.*/{CPAN.pm,Math/BigFloat.pm,perl5db.pl}"),
    Job("ruby", "libruby", "ruby $SCRIPTS/work.rb"),
    Job("php", "php", "php $SCRIPTS/work.php"),
    Job("LuaJIT", "luajit", "luajit $SCRIPTS/work.lua && luajit -joff $SCRIPTS/work.lua"),
    Job("Java", "libjvm", "java $SCRIPTS/Work.java"),
    Job("gdb", "gdb", GDB),
    Job("xz", "liblzma", "xz -2 -T2 --block-size=1M <$DATA | tee out | xz -d | cksum; cksum out"),
    Job("zstd", "zstd", "zstd -15 -T2 <$DATA | tee out | zstd -d | cksum; cksum out"),
    Job("jq", "libjq", "jq -n '[range(50000) | {a: (. % 97), b: tostring}] | group_by(.a)[][0]'"),
    Job("objdump", "libopcodes", "objdump -d /usr/bin/bash | cksum"),
    Job(
        "bash, ending in a fault",
        "bash",
        "for ((i = 0; i < 99999; i++)); do s=$((s + i)); done\n"
        "echo $s; ulimit -c 0; { bash -c 'kill -SEGV $$'; } 2>/dev/null || echo status $?",
    ),
    *(python_tests(topic, modules) for topic, modules in PYTHON_TESTS.items()),
]
