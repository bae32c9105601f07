import type { Command } from 'commander';
import { addApprovalCommands } from './approval-commands.js';
import { addAuditCommands } from './audit-commands.js';
import { showCatalog } from './client/catalog.js';
import { exec } from './client/exec.js';
import { createKey, listKeys, revokeKey } from './client/keys.js';
import { run } from './client/run.js';

export function addClientCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const agent = [
    '--agent <name>',
    "the agent (default: $BX_AGENT, or the tenant's only one)",
  ] as const;
  const session = ['--session <id>', "continue with this session's variables"] as const;
  program.commandsGroup('Clients, which read BX_URL and BX_API_KEY:');

  program
    .command('run <goal>')
    .description('give an agent a goal, and show its steps')
    .option(...agent)
    .option(...session)
    .option('--dry-run', 'show the writes, and send none')
    .option(...json)
    .action(run);

  program
    .command('exec <file>')
    .description('run a file of code, or - for standard input, as one cell')
    .option(...agent)
    .option(...session)
    .option('--dry-run', 'show the writes, and send none')
    .option('--language <name>', "the code's language (default: by the file's extension)")
    .option(...json)
    .action(exec);

  program
    .command('catalog [words]')
    .description('list the operations that you may use')
    .option('--agent <name>', "apply this agent's rules too")
    .option(...json)
    .action(showCatalog);

  addAuditCommands(program);

  addApprovalCommands(program);

  const keys = program.command('keys').description('manage API keys, as an admin');
  keys
    .command('list', { isDefault: true })
    .description('list keys')
    .option(...json)
    .action(listKeys);
  keys
    .command('create <subject>')
    .description('create a key, and show its secret once')
    .requiredOption('--roles <names>', 'its roles, separated by commas')
    .option(...json)
    .action(createKey);
  keys
    .command('revoke <id>')
    .description('revoke a key for good')
    .option(...json)
    .action(revokeKey);
}
