words (text) as (select trim(replace(replace(:q, char(10), ' '), char(9), ' '))),
-- Chinese, Japanese and Thai put no space between words, so the index cannot find one.
unspaced (word) as (
  select lower(value) from words, json_each('[' || replace(json_quote(text), ' ', '","') || ']')
  where text glob '*[' || char(0xe00, 45, 0xe7f, 0x3040, 45, 0x9fff) || ']*'
),
-- Each word is quoted, so that nothing typed is read as search syntax.
terms (terms) as (
  select iif(exists (select 1 from unspaced), '""',
    '"' || replace(replace(text, '"', '""'), ' ', '" "') || '"*') from words
),
-- One of those with no case, which rules out most rows quickly. With no row here, none is read.
caseless (word) as (select iif(word = upper(word), word, '') from unspaced order by 1 desc limit 1),
scanned (at, source, row, session, task, text) as (
  select at, 'prompt', prompts.rowid, session, task, text
  from caseless cross join prompts where instr(text, word)
  union all
  select ended, 'reply', tasks.rowid, session, task, reply
  from caseless cross join tasks where instr(reply, word)
  union all
  select at, 'step', steps.rowid, session, task, coalesce(detail, '') || ' ' || coalesce(error, '')
  from caseless cross join steps where instr(detail, word) or instr(error, word)
),
found (at, source, row, session, task) as (
  select at, source, row, session, task from scanned
  where not exists (select 1 from unspaced where not instr(lower(text), word))
  union all
  select at, 'prompt', prompts.rowid, session, task
  from prompts_fts cross join prompts on prompts.rowid = prompts_fts.rowid
  where prompts_fts match (select terms from terms)
  union all
  select ended, 'reply', tasks.rowid, session, task
  from tasks_fts cross join tasks on tasks.rowid = tasks_fts.rowid
  where tasks_fts.reply match (select terms from terms)
  union all
  select at, 'step', steps.rowid, session, task
  from steps_fts cross join steps on steps.rowid = steps_fts.rowid
  where steps_fts match (select terms from terms)
)
