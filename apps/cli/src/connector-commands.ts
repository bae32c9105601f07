import type { Command } from 'commander';
import { listConnectors, turnConnector } from './client/connectors.js';

export function addConnectorCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const connectors = program
    .command('connectors')
    .description('see connectors, and turn them off or on, as an admin');
  connectors
    .command('list', { isDefault: true })
    .description('list connectors')
    .option(...json)
    .action(listConnectors);

  const descriptions = { disable: 'turn a connector off at once', enable: 'turn it on again' };
  for (const action of ['disable', 'enable'] as const) {
    connectors
      .command(`${action} <name>`)
      .description(descriptions[action])
      .option('--reason <text>', 'why, for the audit log')
      .option(...json)
      .action((name: string, options: object) => turnConnector(action, name, options));
  }
}
