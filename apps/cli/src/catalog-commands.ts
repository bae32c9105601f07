import type { Command } from 'commander';
import { showCatalog } from './client/catalog.js';

export function addCatalogCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  program
    .command('catalog [words]')
    .description('list the operations that you may use')
    .option('--agent <name>', "apply this agent's rules too")
    .option(...json)
    .action(showCatalog);
}
