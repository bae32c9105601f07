import { Argument, type Command } from 'commander';
import { decide, listApprovals, settle } from './client/approvals.js';

export function addApprovalCommands(program: Command): void {
  const approvals = program.command('approvals').description('list and decide pending requests');
  const command = (usage: string, description: string): Command =>
    approvals
      .command(usage)
      .description(description)
      .option('--comment <text>', 'why')
      .option('--json', 'print JSON');

  approvals
    .command('list', { isDefault: true })
    .description('show what is waiting')
    .option('--json', 'print JSON')
    .action(listApprovals);
  command('approve <id>', 'let the writes go out')
    .option(
      '--strike <writes>',
      'but not these: their numbers or call ids, as in 2,5',
      (list: string, earlier: string[] = []) => [...earlier, ...list.split(',')],
    )
    .action((id: string, options: object) => decide(id, true, options));
  command('reject <id>', 'refuse a write').action((id: string, options: object) =>
    decide(id, false, options),
  );
  command('settle <id>', 'say what became of a write in doubt')
    .addArgument(new Argument('<outcome>').choices(['happened', 'resend']))
    .action(settle);
}
