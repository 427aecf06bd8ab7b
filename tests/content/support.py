import json
from contextlib import closing

from agent_record.api.content import task_content
from agent_record.content import decompress
from agent_record.store.content_file import content_path
from agent_record.sync.upgrade import open_record
from tests.support import rows, run


def all_content(db):
    with closing(open_record(db)) as record:
        tasks = record.execute("select session, task from tasks").fetchall()
        return {task: task_content(record, *task) for task in tasks}


def stored_bytes(db):
    """Every file beside the record, and all that is compressed in the two databases."""
    blobs = rows(db, "select facts from _parts")
    if content_path(db).exists():
        blobs += rows(content_path(db), "select data from chunks")
    files = [path.read_bytes() for path in db.parent.iterdir() if not path.name.endswith("-shm")]
    return b"".join([*files, *(decompress(blob) for (blob,) in blobs)])


def ask(db, *words):
    result = run(*words, "--db", db, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["result"]


def shown(db, call):
    ((step,),) = rows(db, "select id from steps where call = ? and step = 'tool'", call)
    return ask(db, "show", "--step", step)


def ran(session, command, output, **fields):
    session.result(call := session.call(command=command), output, **fields)
    return call
