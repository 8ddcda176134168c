"""Sampled profiles with calls that are known in part, from tests/programs/made_up_counts.c."""

from support import program

# `parse` reaches `emit` by a tail call, `tiny` has no sample, and `handler` is called by pointer.
APP = """
time 100 main
time 300 main parse
time 400 main emit
time 60 main parse malloc@libc.so.6
time 40 main parse (lapse)
time 100 main handler
calls 1 main
calls 1000 parse
calls 2000 emit
calls 5000 tiny
calls 50 handler
edge 1000 main parse
edge 2000 parse emit
edge 5000 parse tiny
edge 700 parse malloc@libc.so.6
edge 30 emit free@libc.so.6
edge 0 main handler
unknown 12 1
unknown 2 3
"""


def save_counts(case, script=APP, path="run.lapse", *options):
    case.call(program("made_up_counts"), path, *options, input=script)
