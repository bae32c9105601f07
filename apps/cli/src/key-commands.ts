import type { Command } from 'commander';
import { createKey, listKeys, revokeKey } from './client/keys.js';

export function addKeyCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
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
