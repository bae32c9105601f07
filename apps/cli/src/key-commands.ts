import type { Command } from 'commander';
import { createKey, listKeys, printSignInLink, reinstatePerson, revokeKey } from './client/keys.js';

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
    .option('--label <text>', 'what it is for, to tell it from others of its subject')
    .option('--attributes <json>', 'facts that row scopes can name, such as {"region":"EU"}')
    .option(
      '--expires <when>',
      'when it stops working: 90d, 12h, 2030-01-31 or a time with its zone',
    )
    .option(...json)
    .action(createKey);
  keys
    .command('revoke <id>')
    .description('revoke a key for good, or shut a person out')
    .option(...json)
    .action(revokeKey);
  keys
    .command('reinstate <id>')
    .description('let a person who was shut out sign in again')
    .option(...json)
    .action(reinstatePerson);
  keys
    .command('link')
    .description('print a link that signs one browser in to the console with your key (any role)')
    .option(...json)
    .action(printSignInLink);
}
