-- From format 1, which schema.sql makes, to format 2.

alter table _sources rename column bookmark to cursor;
alter table _parts rename column standing to provenance;
alter table _parents rename column doubt to clue;
create index _damaged_parts on _parts (thread) where provenance = 6;

alter table tasks add column approval_ms integer;
alter table tasks add column invalid_calls integer not null default 0;
alter table tasks add column corrections integer not null default 0;
alter table tasks add column model text;
alter table tool_totals add column invalid_calls integer not null default 0;

alter table steps add column added_tokens integer;
alter table steps add column carried_for integer;
alter table steps add column carried_cost real;
alter table steps add column approval_ms integer;
alter table steps add column critical integer;
alter table steps add column skill_hash text;
create index large_results on steps (session, task) where added_tokens >= 2000;
create index skill_steps on steps (session, task, name, skill_hash) where step = 'skill';

alter table responses add column cost_is_floor integer;
alter table responses add column began text;
alter table responses add column ended text;
alter table responses add column several_requests integer;
alter table responses add column aside integer;
alter table responses add column critical integer;
alter table responses add column missed_tokens integer;
alter table responses add column miss_cost real;
alter table responses add column base_layer integer;
alter table responses add column summary_layer integer;
alter table responses add column history_layer integer;
alter table responses add column output_layer integer;
alter table responses add column result_layer integer;
alter table responses add column message_layer integer;
alter table responses add column other_layer integer;
drop index responses_by_session;
create index responses_by_task on responses (session, task);

create table cost_causes (cause text primary key not null, title text not null, meaning text not null);

create table costs (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  cause text not null references cost_causes (cause),
  cost real not null,
  tokens integer
);
create index costs_by_task on costs (session, task);

create table approvals (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text not null,
  name text not null,
  at text not null,
  ms integer not null,
  is_probable integer not null,
  rule text
);
create index approvals_by_task on approvals (session, task);

create table finding_kinds (kind text primary key not null, title text not null, advice text not null);

create table findings (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text,
  kind text not null references finding_kinds (kind),
  at text not null,
  cost real,
  ms integer,
  tokens integer,
  subject text,
  detail text not null
);
create index findings_by_task on findings (session, task);

insert into cost_causes values
  ('base', 'Starting context', 'The system prompt, tools, instructions and first message, read by every response.'),
  ('summary', 'Summary', 'What a compaction left in place of the conversation.'),
  ('history', 'History', 'What earlier tasks, or the session that was forked, left in the context.'),
  ('output', 'Model output', 'What the model wrote, and reading it again in later responses.'),
  ('result', 'Tool results', 'What calls returned, for as long as it stayed in the context.'),
  ('message', 'Messages', 'What the owner typed, and text that the client added.'),
  ('cache_miss', 'Cache misses', 'The extra paid for context that was sent before, but not read from the cache.'),
  ('other', 'Other', 'Fees, advisors, compactions, usage known only by the turn, and growth with no known source.');

insert into finding_kinds values
  ('cache_expired', 'Cache expired',
   'Compact before you step away or start a new session when you return, as a pause longer than the cache lasts pays for the whole context again.'),
  ('cache_broken', 'Cache broken',
   'Choose the model, tools and instructions when a session starts, as changing them later pays for the whole context again.'),
  ('large_result', 'Large result',
   'Ask for less of it, with a line range or a filter, or hand it to a subagent, as every later response pays for it.'),
  ('carried_history', 'Carried history',
   'Compact between requests once the context is large, and start a new session for one that does not need the earlier work.'),
  ('repeated_failure', 'Repeated failure',
   'Fix what makes this call fail, or put the way that works in the agent''s instructions.'),
  ('approval_wait', 'Waited for approval',
   'Allow calls like this in the client''s permission rules if you trust them, or have it notify you when it asks.'),
  ('hidden_failure', 'Hidden failure',
   'Check that the failure was put right, and use `set -o pipefail` so that a pipe does not hide the exit status.');

-- What a source's later results need to know of its calls, and whether all its content is kept.
alter table _sources add column marks blob;
alter table _sources add column has_content integer not null default 0;
-- The files of whole outputs that it names, and that were not there: paths, separated by NUL.
alter table _sources add column awaited blob;
-- Threads that have lost facts to forget, and may still have their content.
create table _trimmed (thread text primary key not null) without rowid;
-- Where one agent's content in one task is. Each blob is a run of 8-byte ids: of what was said,
-- and of each result that is not kept under its step's id, followed by that id.
create table _task_content (
  session text not null,
  subagent text,
  task text not null,
  thread text not null,
  first integer not null,
  last integer not null,
  said blob not null,
  results blob not null
);
create index _content_by_task on _task_content (session, task);
create index _content_by_thread on _task_content (thread);

alter table sessions add column repository text;
alter table sessions add column remote text;
alter table sessions add column checkout text;
create index sessions_by_checkout on sessions (checkout, remote);
create index _sessions_without_repository on sessions (checkout) where repository is null;
alter table tasks add column repository text;
alter table tasks add column branch text;
create index _tasks_without_repository on tasks (session) where repository is null;
create table changes (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text not null,
  at text not null,
  path text not null
);
create index changes_by_task on changes (session, task);
create index changes_by_path on changes (path);
create table commits (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text not null,
  at text not null,
  hash text
);
create index commits_by_task on commits (session, task);
create index commits_by_hash on commits (hash) where hash is not null;
create table pull_requests (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text,
  at text not null,
  url text not null
);
create index pull_requests_by_task on pull_requests (session, task);

-- Datasette opens `steps` latest first, and its search box on `tasks` reads this index.
create index steps_by_time on steps (at);
drop table tasks_fts;
create virtual table tasks_fts using fts5 (reply, prompt, content="tasks", columnsize=0);
insert into tasks_fts (tasks_fts) values ('rebuild');

-- How far a long session's rows are settled: see link/checkpoint.py.
create table _checkpoints (thread text primary key not null, state blob not null);
create trigger _drop_checkpoint before insert on _unlinked
  begin delete from _checkpoints where thread = new.thread; end;
create index tasks_by_number on tasks (session, number);
drop index sessions_by_root;
create index sessions_by_root on sessions (root, task);
drop index prompts_by_session;
create index prompts_by_task on prompts (session, task);
drop index gaps_by_session;
create index gaps_by_task on gaps (session, task);
