"""Each way of describing an edit gives a unified diff."""

import random
import subprocess

from agent_record.readers import diffs


def test_git_can_apply_a_diff_of_any_two_texts(tmp_path):
    rng, patch, wanted = random.Random(1), "", {}
    for number in range(200):
        lines = [rng.choice(["a", "b", "", "-- c", "++ d", "@@", str(n)]) for n in range(40)]
        old = "".join(f"{line}\n" for line in lines[: rng.randrange(40)])
        new = "".join(
            rng.choices([line, "", f"{line}new\n"], [20, 1, 1])[0] for line in old.splitlines(True)
        )
        wanted[name := f"file{number}"] = new = new + "end\n" * rng.randrange(2)
        (tmp_path / name).write_bytes(old.encode())
        if old != new:
            patch += diffs.file_diff(name, name, diffs.compared(old, new, 1, 1))
    subprocess.run(["git", "apply", "-p0"], input=patch.encode(), cwd=tmp_path, check=True)
    assert {name: (tmp_path / name).read_text() for name in wanted} == wanted


def test_a_replacement_has_no_line_numbers_and_only_near_context():
    old = "\n".join("abcdefgh")
    given = {"edits": [{"oldText": old, "newText": old.replace("b", "B")}, {"old_string": "x"}]}
    expected = "--- f\n+++ f\n@@ @@\n a\n-b\n+B\n c\n d\n e\n@@ @@\n-x\n"
    assert diffs.asked_for("f", given) == expected
    assert diffs.asked_for("f", {"edits": [1, {"oldText": 2}]}) is None


def test_a_patch_is_split_by_file():
    patch = (
        "*** Begin Patch\n*** Add File: new.py\n+one\n*** Update File: a.py\n*** Move to: b.py\n"
        "@@ def f():\n-x\n\n+y\n*** End of File\n*** Delete File: old.py\n*** End Patch\n"
    )
    assert diffs.patched_files(patch) == ["new.py", "a.py", "old.py"]
    assert diffs.from_patch(patch) == (
        "--- /dev/null\n+++ new.py\n@@ -0,0 +1,1 @@\n+one\n"
        "--- a.py\n+++ b.py\n@@ @@ def f():\n-x\n \n+y\n"
        "--- old.py\n+++ /dev/null\n@@ @@\n"
    )


def test_a_numbered_listing_keeps_its_numbers():
    listing = "    ...\n  9 a\n-10 b\n+10 B\n+11 C\n 11 d\n    ...\n 30|e\n+32|f"
    assert diffs.from_numbered("f", listing) == (
        "--- f\n+++ f\n@@ -9,3 +9,4 @@\n a\n-b\n+B\n+C\n d\n@@ -30,1 +31,2 @@\n e\n+f\n"
    )
