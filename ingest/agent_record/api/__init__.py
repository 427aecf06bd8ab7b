"""The questions that a record answers: one .sql file each, shared by every interface.

A file opens with comments that give its title and then its description. `{name}` stands for
sql/parts/name.sql, so that what several questions share is written once.
"""

from agent_record.api.catalogue import QUERIES, Query
from agent_record.api.running import Cell, Row, resolve, run

__all__ = ["QUERIES", "Cell", "Query", "Row", "resolve", "run"]
