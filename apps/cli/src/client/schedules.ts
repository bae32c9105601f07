import { BxError, type Schedule } from '@bx/contract';
import { plain, print, printJson, table } from '../terminal.js';
import { chooseAgent, connect, type Output, type Target } from './connection.js';
import { reportRun } from './run.js';
import { scriptWithArguments } from './scripts.js';

const LISTED_GOAL_CHARS = 40;

interface CreateOptions extends Target {
  timezone: string;
  script?: string;
  goal?: string;
  onBehalfOf?: string;
}

export async function listSchedules({ json }: Output): Promise<void> {
  const schedules = await connect().schedules();
  if (json) return printJson(schedules);
  if (schedules.length === 0) return print('Nothing is scheduled. See: bx schedules create --help');
  const rows = schedules.map((schedule) => [
    schedule.id,
    schedule.subject,
    `${schedule.cron} ${schedule.timezone}`,
    schedule.nextRunAt ?? 'paused',
    [...workOf(schedule).replace(/\s+/g, ' ')].slice(0, LISTED_GOAL_CHARS).join(''),
    schedule.notice?.code ?? '',
  ]);
  print(table([['ID', 'OWNER', 'WHEN', 'NEXT', 'WHAT', 'NOTICE'], ...rows]));
}

export async function createSchedule(
  cron: string,
  assignments: string[],
  options: CreateOptions,
): Promise<void> {
  const { timezone, script, goal, onBehalfOf, dryRun } = options;
  if (!script === !goal) throw new BxError('invalid_request', 'Give either --script or --goal.');
  if (goal && assignments.length > 0) {
    throw new BxError('invalid_request', 'A goal takes no arguments. Put the cron in quotes.');
  }
  const client = connect();
  const found = script ? await scriptWithArguments(client, script, assignments) : undefined;
  const work = found
    ? { script: found.name, version: found.version, arguments: found.args, agent: options.agent }
    : { goal, agent: await chooseAgent(client, options) };
  printSchedule(
    await client.createSchedule({ cron, timezone, onBehalfOf, dryRun, ...work }),
    options,
  );
}

export async function showSchedule(id: string, options: Output): Promise<void> {
  printSchedule(await connect().getSchedule(id), options);
}

export async function showHistory(id: string, { json }: Output): Promise<void> {
  const ticks = await connect().scheduleHistory(id);
  if (json) return printJson(ticks);
  const rows = ticks.map(({ dueAt = 'on request', at, outcome, runId = '', status }) => {
    return [dueAt, at, status ?? outcome, runId];
  });
  print(table([['DUE', 'AT', 'OUTCOME', 'RUN'], ...rows]));
}

export async function pauseSchedule(id: string, options: Output): Promise<void> {
  printSchedule(await connect().pauseSchedule(id), options);
}

export async function resumeSchedule(id: string, options: Output): Promise<void> {
  printSchedule(await connect().resumeSchedule(id), options);
}

export async function runSchedule(id: string, options: Output): Promise<void> {
  const client = connect();
  await reportRun(client, await client.runSchedule(id, { wait: false }), options);
}

export async function deleteSchedule(id: string): Promise<void> {
  await connect().deleteSchedule(id);
  print(`Deleted schedule ${id}.`);
}

function printSchedule(schedule: Schedule, { json }: Output): void {
  if (json) return printJson(schedule);
  const { id, subject, onBehalfOf, cron, timezone, nextRunAt, notice } = schedule;
  const owner = onBehalfOf ? `${subject} for ${onBehalfOf}` : subject;
  print(plain(`Schedule ${id} runs as ${owner}, at "${cron}" in ${timezone}: ${workOf(schedule)}`));
  print(nextRunAt ? `Its next tick is at ${nextRunAt}.` : 'It is paused.');
  if (notice) print(plain(notice.message));
}

function workOf({ script, version, goal, arguments: args = {} }: Schedule): string {
  const given = Object.entries(args).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return goal ?? `${script}@${version}${given.join('')}`;
}
