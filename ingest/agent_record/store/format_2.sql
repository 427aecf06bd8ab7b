-- From format 1, which schema.sql makes, to format 2.

alter table _sources rename column bookmark to cursor;
alter table _parts rename column standing to provenance;
alter table _parents rename column doubt to clue;
create index _damaged_parts on _parts (thread) where provenance = 6;
