"""Every question that a record answers, for the command line, the plugin and the site alike.

A query is one .sql file, which opens with comments that give its title and then its description.
`{name}` stands for sql/parts/name.sql, so that what several questions share is written once.
"""

from agent_record.api.catalogue import QUERIES, Query
from agent_record.api.filters import Filter, Given
from agent_record.api.rows import Cell, Row
from agent_record.api.running import ask, resolve, run

__all__ = ["QUERIES", "Cell", "Filter", "Given", "Query", "Row", "ask", "resolve", "run"]
