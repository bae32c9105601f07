import type { Command } from 'commander';
import type { ConnectOptions } from './connect/connect.js';

export function addConnectCommand(program: Command, config: readonly [string, string]): void {
  program
    .command('connect')
    .description('add a system to the config: detect its kind, try a few reads and suggest masks')
    .argument('<address>', 'an OpenAPI, OData or MCP address, or a postgres:// or mysql:// one')
    .option(...config)
    .option('--name <name>', 'what code calls it (default: from the address)')
    .option('--tenant <name>', 'the tenant, if the config has several')
    .option('--token-env <variable>', 'the variable that holds its bearer token')
    .option('--header <name>', 'send that token as an API key, in this header')
    .option('--user <name>', 'the user, for basic authentication')
    .option('--password-env <variable>', "the variable that holds that user's password")
    .option('--base-url <url>', 'where the requests of an OpenAPI document go')
    .option('--tables <names>', "a database's tables, with commas (default: all)")
    .option('--mcp', 'take it for an MCP server')
    .option(
      '--trust-read-only-hints',
      'take the tools that an MCP server calls read-only for reads',
    )
    .option('--dry-run', 'show the config, and write nothing')
    .action(async (address: string, options: ConnectOptions) =>
      (await import('./connect/connect.js')).connect(address, options),
    );
}
