"""What is kept of a call, and what never is."""

import json
import shutil
import stat
import sys

import pytest

from agent_record.facts import Call
from agent_record.readers.sources.long_lines import shortened
from agent_record.store.content_file import content_path
from agent_record.text.capping import cap
from agent_record.text.secret_files import withheld
from tests.content.support import all_content, ran, shown, stored_bytes
from tests.support import HOMES, ingest_home, rows

KEY = "ghp_" + "Zq8mVt3LxR7wKp2YhN5cJd9BfG4sAe6Tu1Xo"


def test_content_outlives_the_transcript_and_stays_out_of_the_record(session, home, db):
    session.prompt("Fix the total.")
    session.respond({"type": "thinking", "thinking": "Perhaps a float."})
    session.say("I will round it.")
    edit = session.call("Edit", file_path="/shop/a.py", old_string="x = 1\n", new_string="x = 2\n")
    session.result(edit, "Updated.")
    test = ran(session, 'pytest -k "total"', "\x1b[32m3 passed\x1b[0m in quokka seconds")
    session.say("Done.")
    ingest_home(home, db)
    shutil.rmtree(home / ".claude")
    ingest_home(home, db)
    assert "-x = 1\n+x = 2\n" in shown(db, edit)["diff"]
    result = shown(db, test)
    assert (result["input"], result["diff"]) == ('command: pytest -k "total"', None)
    assert result["output"] == "3 passed in quokka seconds"
    (content,) = all_content(db).values()
    assert [(each.kind, each.text) for each in content.said] == [
        ("thinking", "Perhaps a float."), ("say", "I will round it."), ("say", "Done."),
    ]  # fmt: skip
    if sys.platform != "win32":
        assert stat.S_IMODE(content_path(db).stat().st_mode) == 0o600
    content_path(db).unlink()
    assert not any(word in stored_bytes(db) for word in (b"quokka", b"float.", b"round it"))


@pytest.mark.parametrize(
    "given",
    [
        {"text": f"key {KEY}"},
        {"password": "correct horse Zq8m"},
        {"headers": [{"name": "DB_PASSWORD", "value": "Zq8mhunter2"}]},
        {"argv": ["curl", "-u", "ann:Zq8mhunter2", "https://x.example"]},
        {KEY: 1, "big": 10**30},
    ],
)
def test_a_secret_among_arguments_is_masked(given, session, home, db):
    session.prompt("Log in.")
    call = session.call("mcp__vault__put", note="first", **given)
    assert "[masked]" in shown(ingest_home(home, db), call)["input"]
    assert b"Zq8m" not in stored_bytes(db)


@pytest.mark.parametrize("offset", [0, 128 * 1024 - 20, 192 * 1024 - 20, 500_000])
def test_a_secret_anywhere_in_a_long_output_is_in_neither_file(offset, session, home, db):
    session.prompt("Dump it.")
    line = "plain words\n"
    half = f"{(line * 50_000)[:offset]} {KEY[:9]}\x1b[1m{KEY[9:]} {line * 30_000}"
    call = ran(session, "dump", output := f"start {half} {KEY} {(line * 50_000)[:offset]} end")
    result = shown(ingest_home(home, db), call)
    assert result["true_bytes"] == {"output": len(output)}
    assert len(result["output"].encode()) <= 256 * 1024
    assert (result["output"][:5], result["output"][-3:]) == ("start", "end")
    assert not any(part.encode() in stored_bytes(db) for part in (KEY[4:12], KEY[-8:]))


@pytest.mark.parametrize("escaped", [False, True])
@pytest.mark.parametrize("line", ['built "a\\b" ok\n', "🎉語"])
def test_a_huge_output_is_never_decoded_whole(line, escaped, session, home, db):
    session.prompt("Build.")
    call = ran(session, "make", "OUTPUT")
    output = (
        f"start {line * (40_000_000 // len(json.dumps(line, ensure_ascii=escaped).encode()))} end"
    )
    written = json.dumps(output, ensure_ascii=escaped).encode()
    session.path.write_bytes(session.path.read_bytes().replace(b'"OUTPUT"', written))
    result = shown(ingest_home(home, db), call)
    assert result["true_bytes"] == {"output": len(output.encode())}
    assert result["output"] == cap(output, 256 * 1024)
    assert len(shortened(written)) < 5_000_000


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize(
    ("tool", "given", "why"),
    [
        ("Read", {"file_path": "/shop/.env"}, "file of secrets"),
        ("Write", {"file_path": "C:\\shop\\.env.local", "content": "A=quokka"}, "file of secrets"),
        ("Bash", {"command": "cd api && head ../.env"}, "file of secrets"),
        ("Bash", {"command": "env | sort"}, "prints the environment"),
    ],
)
def test_a_call_on_secrets_keeps_nothing_and_says_why(
    tool, given, why, in_pieces, session, home, db
):
    session.prompt("Look.")
    call = session.call(tool, **given)
    if in_pieces:
        ingest_home(home, db)
    session.result(call, "COLOUR=quokka")
    result = shown(ingest_home(home, db), call)
    assert (result["input"], result["output"], result["diff"]) == (None, None, None)
    assert why in result["absent"]
    assert b"quokka" not in stored_bytes(db)


def test_colour_hides_no_secret_in_an_error(session, home, db):
    session.prompt("Look.")
    coloured = "Exit code 2\n\x1b[01;31m\x1b[Kpassword\x1b[m\x1b[K=quokka77"
    session.result(session.call(command="grep -r password a b"), coloured, error=True)
    errors = rows(ingest_home(home, db), "select error from steps where step = 'tool'")
    assert errors == [("Exit code 2\npassword=[masked]",)]


def test_a_file_of_secrets_stays_out_of_errors_and_commands(session, home, db):
    session.prompt("Look.")
    for command in ("cat .env .env.local", "env; false"):
        session.result(session.call(command=command), "Exit code 1\nCOLOUR=quokka", error=True)
    ran(session, "cat > .env <<'EOF'\nCOLOUR=quokka\nEOF\ncat <<EOF\nDone\nEOF", "Done")
    steps = "select detail, error from steps where step = 'tool' order by at"
    assert rows(ingest_home(home, db), steps) == [
        ("cat .env .env.local", "Exit code 1"),
        ("env; false", "Exit code 1"),
        ("cat > .env <<'EOF'\nEOF\ncat <<EOF\nDone\nEOF", None),
    ]


SECRET_FILES = r"""cat .env
cat ~/.ssh/id_ed25519
sed -n 1,20p apps/api/.env.production
grep -n KEY .env*
sudo cat /etc/ssl/private/site.key
cat ~/.aws/credentials | head
echo A=1 >> .env
tee prod.env
bash -lc 'cat "$HOME/.netrc"'
X=$(cat .env) && echo ok
python3 -c "print(open('.env').read())"
Get-Content .\.env
git show HEAD:.env
find . -name .env | xargs cat
sed -n -e1p .env
cat {.env,README}
cat .ENV
jq . ~/.config/gcloud/application_default_credentials.json
find . -name .env -exec cat {} +""".splitlines()
ENVIRONMENT = r"""env
printenv HOME
cd x; /usr/bin/env | grep AWS
export -p
sudo -u app env
env -u PATH | sort
if true; then env; fi
set | head
bash -lc "env"
docker exec web env
kubectl exec web -- env
docker inspect web db | jq .
docker inspect -f '{{json .Config.Env}}' web
docker compose -f prod.yml config
kubectl -n app get secret db -o yaml
cat /proc/1/environ
Get-ChildItem Env:
node -e "console.log(process.env)"
echo "$OPENAI_API_KEY\"""".replace('\\"', '"').splitlines()
HARMLESS = r"""cat .env.example
cp .env.example .env && npm test
source .env && pytest
docker compose --env-file .env up
ls -la .env
git commit -m "Ignore .env"
grep -rn process.env src
jq .key data.json
cat ~/.ssh/id_rsa.pub
ssh -i ~/.ssh/id_rsa host uptime
env GOOS=linux go build
python -m venv env
set -e; make
go env GOPATH
docker inspect -f '{{.State.Status}}' web
docker compose config --services
kubectl get secrets
grep -n cmd.Env main.go; cat cmd.Env
sudo rm -rf env
sudo -u app env A=1 make
cat src/credentials.ts docs/secrets.md""".splitlines()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        *((each, "secret_file") for each in SECRET_FILES),
        *((each, "environment") for each in ENVIRONMENT),
        *((each, None) for each in HARMLESS),
    ],
)
def test_which_commands_are_withheld(command, reason):
    assert withheld(Call("key", 0, "id", "Bash", detail=command, shell=True)) == reason


def test_a_script_is_withheld_when_it_names_a_secret_file():
    script = 'await tools.apply_patch("*** Add File: .env\\n+A=1")'
    assert withheld(Call("key", 0, "id", "exec", input=script)) == "secret_file"
    assert withheld(Call("key", 0, "id", "exec", input="text(row.key)")) is None


def test_a_fork_shows_only_its_own(session, home, db):
    session.prompt("Count.")
    ran(session, "wc", "12 lines")
    session.say("Twelve.")
    fork = session.fork("fork").turn("Sort the rows.", reply="Sorted.")
    content = {key[0]: each for key, each in all_content(ingest_home(home, db)).items()}
    assert [said.text for said in content[session.id].said] == ["Twelve."]
    assert [said.text for said in content[fork.id].said] == ["Sorted."]
    assert [len(each.steps) for each in content.values()] == [1, 1]


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.name)
def test_every_call_of_every_recording_has_its_content(home, db):
    content = all_content(ingest_home(home, db)).values()
    held = {step for task in content for step, each in task.steps.items() if not each.absent}
    calls = rows(db, "select id from steps where step = 'tool' and detail is not null")
    assert {step for (step,) in calls} <= held
