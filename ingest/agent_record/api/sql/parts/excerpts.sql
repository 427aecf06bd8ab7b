-- For each row of `latest`, the stretch that holds most of the words, with char(1) before each.
marked (source, row, text, error) as (
  select 'prompt', rowid, snippet(prompts_fts, 0, char(1), '', '', 24), null from prompts_fts
  where prompts_fts match (select terms from terms)
    and +rowid in (select row from latest where source = 'prompt')
  union all
  select 'reply', rowid, snippet(tasks_fts, 0, char(1), '', '', 24), null from tasks_fts
  where tasks_fts.reply match (select terms from terms)
    and +rowid in (select row from latest where source = 'reply')
  union all
  select 'step', rowid, snippet(steps_fts, 0, char(1), '', '', 24),
    snippet(steps_fts, 1, char(1), '', '', 24) from steps_fts
  where steps_fts match (select terms from terms)
    and +rowid in (select row from latest where source = 'step')
  union all
  select source, row, coalesce(text, reply, detail), error from latest
  left join prompts on source = 'prompt' and prompts.rowid = row
  left join tasks on source = 'reply' and tasks.rowid = row
  left join steps on source = 'step' and steps.rowid = row
  where exists (select 1 from unspaced)
),
placed as (
  select *, instr(lower(text), sign) as in_text, instr(lower(error), sign) as in_error
  from marked, (select coalesce((select word from unspaced), char(1)) as sign)
)
select latest.at, latest.session, latest.task, steps.id as step_id,
  iif(source = 'step', iif(in_text, 'command', 'error'), source) as found_in,
  substr(iif(iif(in_text, in_text, in_error) > 61, '…', '') || replace(replace(
    iif(in_text, substr(text, max(1, in_text - 60)), substr(placed.error, max(1, in_error - 60))),
    char(1), ''), char(10), ' '), 1, 200) as excerpt
from placed join latest using (source, row) left join steps on source = 'step' and steps.rowid = row
order by latest.at desc, latest.session, step_id
