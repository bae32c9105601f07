import type { Command } from 'commander';
import * as schedules from './client/schedules.js';

export function addScheduleCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const group = program.command('schedules').description('run scripts and goals by the clock');
  group
    .command('list', { isDefault: true })
    .description('list the schedules')
    .option(...json)
    .action(schedules.listSchedules);
  group
    .command('create <cron> [name=value...]')
    .description('schedule a script with these arguments, or a goal')
    .requiredOption('--timezone <name>', 'such as Europe/Berlin or UTC')
    .option('--script <name>', 'the script; NAME@2 is its version 2')
    .option('--goal <text>', 'or the goal')
    .option('--agent <name>', "the goal's agent (default: $BX_AGENT, or the tenant's only one)")
    .option('--on-behalf-of <subject>', 'act for this person')
    .option('--dry-run', 'show the writes, and send none')
    .option(...json)
    .action(schedules.createSchedule);

  const byId = [
    ['show', 'show a schedule, and why it is paused', schedules.showSchedule],
    ['history', "list what became of a schedule's ticks", schedules.showHistory],
    ['pause', 'stop a schedule from starting runs', schedules.pauseSchedule],
    ['resume', 'go on from the next tick', schedules.resumeSchedule],
    ['run', "start a schedule's run now", schedules.runSchedule],
  ] as const;
  for (const [name, description, action] of byId) {
    group
      .command(`${name} <id>`)
      .description(description)
      .option(...json)
      .action(action);
  }
  group
    .command('delete <id>')
    .description('delete a schedule and its history')
    .action(schedules.deleteSchedule);
}
