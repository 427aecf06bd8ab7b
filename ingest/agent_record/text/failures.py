"""Tells whether output ends in a test runner's or a compiler's report of failure."""

import re

from agent_record.text.cues import Cues

TAIL_CHARACTERS = 2000
TAIL_LINES = 25

_SOME = r"[1-9]\d*"
# Each is the start of a line, less its indentation. Source code and prose seldom begin so.
# A `?` stands for a character outside ASCII.
_FAILED = (
    r"FAIL(?:$|\t\S+(?:\t| \[)| +\S+\.\w+(?:$| ))",  # go test, Jest, Vitest
    r"--- FAIL: \S+ \(|\(fail\) .+ \[[\d.]+m?s\]$",  # go test, Bun
    r"(?:vet: |# \S+.*\n)\S+\.go:\d+:\d+: ",
    rf"{_SOME} issues:\n\* ",  # golangci-lint
    r"\S+\.go:\d+:\d+: (?:undefined|cannot|syntax|declared|too many|not enough|.*not used)",
    rf"(?:=+ )?{_SOME} (?:failed|errors?)(?:, \d+ \w+)* in [\d.]+s",  # pytest
    r"FAILED (?:\S+::|\((?:failures|errors)=)",  # pytest, unittest
    rf"(?:Tests?|Test Suites|Test Files):? +{_SOME} failed",  # Jest, Vitest
    rf"{_SOME} (?:fail|failed|failing)$",  # Bun, Playwright, Mocha
    rf"[#?] fail {_SOME}$",  # node --test
    r"test result: FAILED\.|error: (?:could not compile|test failed)|error\[E\d+\]: ",  # Cargo
    rf"\d+ (?:examples?|tests?|runs), (?:\d+ assertions, )?{_SOME} failures?",  # RSpec, ExUnit
    r"(?:\[\w+\] |\*\* )?(?:BUILD|TEST) FAIL(?:URE|ED)\b",  # Maven, Gradle, Xcode
    r"Build FAILED\.|Failed! +- Failed:|FAILURES!$",  # .NET, PHPUnit
    rf"\d+% tests passed, {_SOME} tests? failed",  # CTest
    r"\S+(?:\(\d+,\d+\):|:\d+:\d+ -) error (?:TS|CS)\d+: ",  # TypeScript, C#
    r"\S+\.\w+:\d+(?::\d+)?: (?:fatal )?error: ",  # GCC, Clang, javac, swiftc, mypy
    rf"Found {_SOME} errors?(?:\.$| in )",  # TypeScript, mypy, Ruff, Biome
    rf"\? \d+ problems? \({_SOME} errors?",  # ESLint
    r"g?make(?:\[\d+\])?: \*\*\* .*Error \d+$|(?:\[\S+\] |mise )ERROR task failed",
    r"npm (?:error|ERR!) (?:Lifecycle script .* failed|Test failed)",
    r"\??(?:ELIFECYCLE\?? +\w+ failed|ERR_PNPM_RECURSIVE_\w+_FAIL)",
)
# A later run that passed, as when a test is tried with and without a fix.
_PASSED = (
    r"(?:=+ )?\d+ passed(?:, \d+ [^ef\W]\w*)* in [\d.]+s",  # none failed, and no error
    r"Tests:? +\d+ passed",
    r"0 fail$|PASS\nok\s",
)
_REPORTS = Cues([rf"(?m)^[^\S\n]*(?:{'|'.join(lines)})" for lines in (_PASSED, _FAILED)])
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\r")


def ends_in_failure(output: str) -> bool:
    tail = output[-TAIL_CHARACTERS:]
    if "\x1b" in tail or "\r" in tail:
        tail = _COLOUR.sub("", tail)
    if not (reports := _REPORTS.ends_in(tail)):
        return False
    end, has_failed = max((end, has_failed) for has_failed, end in reports)
    return bool(has_failed) and tail.rstrip().count("\n", end) < TAIL_LINES
