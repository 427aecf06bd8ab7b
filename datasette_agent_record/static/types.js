// The JSON that the pages are drawn from. The structs in api/pages/ define it. No page loads this file.

/**
 * @typedef {object} Spend
 * @property {number | null} tokens
 * @property {number | boolean} tokens_are_floor
 * @property {number | null} cost
 * @property {number | boolean} cost_is_floor
 *
 * @typedef {Spend & {tasks: number}} Totals
 *
 * @typedef {Spend & {
 *   session: string, task: string, number: number, at: string, ms: number,
 *   client: string | null, project: string | null, prompt: string | null,
 *   session_title: string | null, repository: string | null, branch: string | null,
 *   calls: number, failed_calls: number, refused_calls: number, invalid_calls: number,
 *   subagents: number, failed_subagents: number,
 * }} TaskSummary
 *
 * @typedef {{
 *   id: string, title: string | null, client: string | null, version: string | null,
 *   project: string | null, branch: string | null, host: string | null, at: string | null,
 *   continues: string | null, continues_is_recorded: number, repository: string | null,
 * }} Session
 *
 * @typedef {{
 *   kind: string, missing: string, shown_instead: string, changes_figures: number,
 *   count: number, example: string | null,
 * }} Gap
 *
 * @typedef {{session: Session, totals: Totals, tasks: TaskSummary[], gaps: Gap[], resume: string | null}} SessionPage
 *
 * @typedef {{
 *   input_tokens?: number | null, cache_read_tokens?: number | null,
 *   cache_write_tokens?: number | null, output_tokens?: number | null, output_is_floor?: number,
 * }} Tokens
 *
 * @typedef {{
 *   step: string, subagent: string | null, agent_type: string | null, title: string | null,
 *   cost: number | null, cost_is_floor: number | null, parent: string | null,
 *   failed_calls: number,
 * }} Agent
 *
 * @typedef {{start: number, ms: number, is_probable: number}} Approval
 *
 * @typedef {[
 *   id: string, depth: number, agent: number, step: string, name: string | null,
 *   label: string | null, start: number, ms: number | null, outcome: string | null, gate?: string,
 *   marks?: string[], cost?: number, approval?: Approval,
 * ]} TraceRow
 *
 * @typedef {[
 *   agent: number, began: number, ended: number, context: number, several_requests: number,
 *   layers?: number[], miss_cost?: number, is_miss?: boolean,
 * ]} ResponseRow
 *
 * @typedef {{
 *   kind: string, title: string, advice: string, subagent: string | null, step: string | null,
 *   start: number, cost: number | null, ms: number | null, detail: string,
 * }} Finding
 *
 * @typedef {import("./shared/markdown.js").MarkdownNode[]} Markdown
 *
 * @typedef {object} Trace
 * @property {Session} session
 * @property {TaskSummary} task
 * @property {Tokens & {
 *   prompt: string | null, reply: Markdown | null, previous: string | null, next: string | null,
 *   of: number, model_ms: number, tool_ms: number, subagent_ms: number, waiting_ms: number,
 *   approval_ms: number | null,
 * }} detail
 * @property {Gap[]} gaps
 * @property {TraceRow[]} rows
 * @property {Agent[]} agents
 * @property {Record<string, string>} retries
 * @property {ResponseRow[]} responses
 * @property {{subagent: string | null, cause: string, title: string, meaning: string, cost: number}[]} costs
 * @property {Finding[]} findings
 * @property {[step: string, hash: string | null][]} commits
 * @property {string[]} pull_requests
 * @property {[number, number][]} waits
 * @property {string | null} subagent
 *
 * @typedef {Tokens & {
 *   start_order?: number, end_order?: number, added_tokens?: number, carried_for?: number,
 *   brief_tree?: Markdown, report_tree?: Markdown,
 * } & Partial<Record<
 *   "call" | "code" | "target" | "git" | "git_nested" | "how" | "repo" | "verdict" | "model" |
 *   "detail" | "error" | "brief" | "report" | "text", string
 * >>} Detail
 *
 * @typedef {{id: string, subagent: string | null, kind: string, start: number, head: string}} Said
 *
 * @typedef {{path: string, diff: string, added: number, removed: number, change?: string}} FileDiff
 *
 * @typedef {{
 *   command?: string, arguments?: unknown, output?: string, files?: FileDiff[],
 *   cut?: Record<string, number>, absent?: string, text?: string, tree?: Markdown,
 * }} Content
 *
 * @typedef {{items?: Record<string, Content>, absent?: string}} Contents
 *
 * @typedef {{
 *   session: string, task: string, at: string, step_id: string | null, found_in: string,
 *   excerpt: string,
 * }} Hit
 *
 * @typedef {{hits?: Hit[], has_more?: boolean, ran_out_of_time?: boolean, absent?: string}} ContentHits
 *
 * @typedef {{value: string, label?: string | null, count: number, is_chosen?: boolean}} FacetValue
 *
 * @typedef {object} Overview
 * @property {number} recorded
 * @property {Totals} totals
 * @property {Record<string, Totals>} days
 * @property {Record<string, {values: FacetValue[], count: number}>} facets
 * @property {TaskSummary[]} recent
 * @property {TaskSummary[]} costliest
 * @property {Hit[]} hits
 * @property {number} hit_count
 * @property {string} [warning] That history is not being saved. Only from a live server.
 *
 * @typedef {{name: string, title: string, description: string, topic: string}} ReportLink
 *
 * @typedef {ReportLink & {
 *   takes: string[], parameters: Record<string, string>, columns: string[],
 *   rows: (string | number | null)[][], has_more: boolean, note?: string,
 * }} Report
 *
 * @typedef {object} Source Where a page's data comes from: the live server, or the site's files.
 * @property {(query: URLSearchParams) => Promise<Overview>} overview
 * @property {(query: URLSearchParams) => Promise<ContentHits>} grep
 * @property {() => Promise<ReportLink[]>} reports
 * @property {(name: string, query: URLSearchParams) => Promise<Report>} report
 * @property {(report: Report, query: URLSearchParams) => HTMLElement[]} reportLinks
 * @property {(query: URLSearchParams) => Promise<SessionPage>} session
 * @property {(query: URLSearchParams) => Promise<Trace>} trace
 * @property {(trace: Trace, only?: string) => Promise<Record<string, Detail>>} details
 * @property {(query: URLSearchParams) => Promise<{said?: Said[], absent?: string}>} said
 * @property {(of: {task: {session: string, task: string}}, part: {kind?: string, only?: string}) => Promise<Contents>} content
 *   May give more than the part asked for.
 * @property {(trace: Trace, words: string[]) => Promise<{holders?: string[][]}>} find
 * @property {(trace: Trace, format: "json" | "csv") => HTMLElement} download
 * @property {() => Promise<{revision?: number, sample?: number, percent_read?: number, note?: string}>} state
 */

export {};
