-- Tables whose names begin with _ hold the facts. Link derives the others from them.

create table sessions (
  id text primary key not null,
  root text not null references sessions (id),
  parent text references sessions (id),
  call text,
  task text,
  client text,
  version text,
  agent_type text,
  title text,
  project text,
  branch text,
  host text,
  continues text,
  at text,
  ended text,
  brief text,
  report text,
  -- Computed when read. The substr is the project's last folder.
  label text as (coalesce(
    title,
    coalesce(agent_type, substr(project, 1 + length(rtrim(project, replace(project, '/', '')))))
      || ' ' || substr(at, 1, 10) || ' ' || substr(id, 1, 8),
    id
  ))
);
create index sessions_by_root on sessions (root);

create table tasks (
  session text not null references sessions (id),
  task text not null,
  number integer not null,
  at text not null,
  ended text not null,
  ms integer not null,
  client text,
  project text,
  host text,
  calls integer not null,
  failed_calls integer not null,
  refused_calls integer not null,
  subagents integer not null,
  input_tokens integer,
  cache_read_tokens integer,
  cache_write_tokens integer,
  output_tokens integer,
  output_is_floor integer not null,
  cost real,
  cost_is_floor integer not null,
  model_ms integer not null,
  tool_ms integer not null,
  subagent_ms integer not null,
  waiting_ms integer not null,
  prompt text,
  reply text,
  primary key (session, task)
);
create index tasks_by_time on tasks (at);

create table steps (
  id text primary key not null,
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  step text not null,
  name text,
  at text not null,
  ended text,
  ms integer,
  outcome text,
  code text,
  call text,
  target text,
  git text,
  git_nested text,
  gate text,
  how text,
  repo text,
  verdict text,
  agent_type text,
  model text,
  input_tokens integer,
  cache_read_tokens integer,
  cache_write_tokens integer,
  output_tokens integer,
  output_is_floor integer,
  cost real,
  cost_is_floor integer,
  helper integer,
  caused_by text,
  start_order integer not null,
  end_order integer,
  detail text,
  error text
);
create index steps_by_task on steps (session, task);
create index steps_by_subagent on steps (subagent) where subagent is not null;
create index subagent_steps on steps (session, task, agent_type, outcome, step, subagent, helper)
  where step = 'agent' and subagent is not null;
create index steps_by_gate on steps (gate) where gate is not null;

create table prompts (
  session text not null references sessions (id),
  task text,
  at text not null,
  kind text not null,
  text text
);
create index prompts_by_session on prompts (session);

create table responses (
  session text not null references sessions (id),
  subagent text references sessions (id),
  task text not null,
  at text not null,
  model text,
  input_tokens integer,
  cache_read_tokens integer,
  cache_write_tokens integer,
  output_tokens integer,
  output_is_floor integer not null,
  cost real
);
create index responses_by_session on responses (session);

create table gap_kinds (
  kind text primary key not null,
  missing text not null,
  shown_instead text not null,
  changes_figures integer not null
);

create table gaps (
  session text references sessions (id),
  subagent text references sessions (id),
  task text,
  kind text not null references gap_kinds (kind),
  count integer not null,
  detail text
);
create index gaps_by_session on gaps (session);

create table daily_usage (
  session text not null references sessions (id),
  day text not null,
  model text,
  responses integer not null,
  input_tokens integer,
  cache_read_tokens integer,
  cache_write_tokens integer,
  output_tokens integer,
  output_is_floor integer not null,
  cost real,
  cost_is_floor integer not null
);
create index daily_usage_by_session on daily_usage (session);

create table tool_totals (
  session text not null references sessions (id),
  name text not null,
  calls integer not null,
  failed_calls integer not null,
  refused_calls integer not null,
  unfinished_calls integer not null,
  ms integer not null
);
create index tool_totals_by_session on tool_totals (session);

create virtual table prompts_fts using fts5 (text, content="prompts", columnsize=0);
create virtual table tasks_fts using fts5 (reply, content="tasks", columnsize=0);
create virtual table steps_fts using fts5 (detail, error, content="steps", columnsize=0);

create table _settings (name text primary key not null, value) without rowid;

create table _sources (
  id integer primary key autoincrement,
  path blob not null unique,
  format text,
  stamp text not null,
  device integer,
  problem text,
  bookmark blob
);

create table _parts (
  id integer primary key,
  thread text not null,
  source integer references _sources (id),
  standing integer not null,
  facts blob not null
);
create index _parts_by_thread on _parts (thread);
create index _parts_by_source on _parts (source);

create table _parents (
  child text not null,
  parent text not null,
  part integer not null,
  doubt integer not null,
  primary key (child, parent, part)
) without rowid;
create index _parents_by_parent on _parents (parent);
create index _parents_by_part on _parents (part);

create table _threads (
  number integer primary key autoincrement,
  id text not null unique,
  root text,
  copy_group integer
);
create index _threads_by_copy_group on _threads (copy_group) where copy_group is not null;

create table _copy_keys (key integer primary key, thread integer not null);
create table _unlinked (thread text primary key not null) without rowid;
create table _forgotten (key integer primary key);
create table _prices (model text primary key not null, rates text) without rowid;

insert into gap_kinds values
  ('output_floor', 'Some responses never had their final output count written.',
   'Output tokens and cost are floors: the true figures may be far higher.', 1),
  ('no_subagent_metadata', 'A subagent has no metadata file naming its type and the call that started it.',
   'It is linked by another line that names it, or else stands under its session with no type, ending ok.', 0),
  ('no_turn_id', 'The message that opens a task has no turn id.',
   'The task has the id of the message itself.', 0),
  ('no_preloads', 'A subagent ran on a Claude Code before 2.1.285, which may not record preloaded skills.',
   'No preload step is shown.', 0),
  ('no_hook_log', 'No hook log names this session.',
   'No gate or verdict step is shown. A call that a hook blocked still names the hook.', 0),
  ('no_tokens', 'The client wrote no token usage for an agent that responded.',
   'Its counts and cost are empty, and totals leave them out.', 1),
  ('unfinished', 'A call has no result: it is still running, or the client stopped.',
   'The step has a start, but no end, duration or outcome.', 1),
  ('missing_transcript', 'A subagent or its parent is named, but its transcript was never read.',
   'Only what the other side recorded is shown.', 1),
  ('unreadable_line', 'A line of a transcript or hook log is damaged.',
   'The rest of the file is shown.', 1),
  ('source_gone', 'A file was deleted or rewritten after it was read.',
   'What was read before is shown.', 0);
