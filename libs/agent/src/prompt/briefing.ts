import type { BriefingTurn, Turn } from '../conversation.js';

/** The session's system prompt, which is the one that it began with. */
export function systemOf(turns: Turn[]): string {
  return briefingsIn(turns)[0]?.prompt?.join('\n') ?? '';
}

export function firstDayOf(turns: Turn[]): string {
  return briefingsIn(turns)[0]?.today ?? utcDate();
}

/**
 * What the model has yet to be told. It goes at the end of the conversation, because a change
 * further up would empty the provider's cache and void the model's signed reasoning.
 */
export function nextBriefing(
  turns: Turn[],
  prompt: string[],
  today = utcDate(),
): BriefingTurn | undefined {
  const told = briefingsIn(turns);
  const known = told.findLast((turn) => turn.prompt)?.prompt;
  const changes = known ? describeChanges(known, prompt) : [];
  const news = [...(told.at(-1)?.today === today ? [] : [dateNote(today)]), ...changes];
  if (news.length === 0) return undefined;
  const isNew = !known || changes.length > 0;
  return { kind: 'briefing', text: news.join('\n'), today, prompt: isNew ? prompt : undefined };
}

/** All the news since the system prompt, for a summary that takes the briefings' place. */
export function standingNews(turns: Turn[]): string[] {
  const told = briefingsIn(turns);
  const prompts = told.flatMap(({ prompt }) => (prompt ? [prompt] : []));
  const dates = told.slice(-1).map(({ today }) => dateNote(today));
  return [...dates, ...describeChanges(prompts[0] ?? [], prompts.at(-1) ?? [])];
}

function briefingsIn(turns: Turn[]): BriefingTurn[] {
  return turns.filter((turn) => turn.kind === 'briefing');
}

function utcDate(): string {
  return new Date().toISOString().slice(0, 10);
}

function dateNote(today: string): string {
  return `Note: Today is ${today}.`;
}

function describeChanges(before: string[], now: string[]): string[] {
  const added = now.filter((part) => part && !before.includes(part));
  const withdrawn = before.filter((part) => part && !now.includes(part));
  const section = (heading: string, parts: string[]): string[] =>
    parts.length > 0 ? [[heading, ...parts].join('\n')] : [];
  return [
    ...section('Note: These parts of your instructions no longer hold:', withdrawn),
    ...section('Note: These parts of your instructions are new:', added),
  ];
}
