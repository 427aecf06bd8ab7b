"""Whom and what this machine and a record name, so that sharing can take that out of text."""

import os
import platform
import re
import sqlite3
from typing import NamedTuple

from agent_record.readers.plugins import formats
from agent_record.store.parts import Provenance
from agent_record.text.homes import SLASH, user_of

# A session that came in a snapshot has a label in place of its host.
_HOSTS = f"""select distinct host from sessions
where id in (select thread from _parts where provenance <= {Provenance.MERGED})"""


class Identities(NamedTuple):
    homes: set[str]
    users: set[str]
    hosts: set[str]


def identities(db: sqlite3.Connection) -> Identities:
    def column(sql: str) -> list[str]:
        return [os.fsdecode(value) for (value,) in db.execute(sql) if value]

    own, paths = os.path.expanduser("~"), column("select path from _sources")
    folders = {each.folder for each in formats().values() if each.folder}
    clients = "|".join(re.escape(folder).replace("/", SLASH) for folder in folders)
    stores = map(re.compile(rf"(.+?){SLASH}(?:{clients}){SLASH}").match, paths)
    homes = {own, os.path.realpath(own), *(match[1] for match in stores if match)}
    places = [*homes, *column("select distinct project from sessions")]
    users = {os.path.basename(own), *filter(None, map(user_of, places))}
    users |= {part for user in users for part in user.split()}
    hosts = {platform.node(), *column(_HOSTS)}
    hosts |= {host.partition(".")[0] for host in hosts if not host[:1].isdigit()}
    return Identities(homes, users - {""}, hosts - {""})
