import type { Command } from 'commander';
import { explainOperation, showCatalog, writeStubs } from './client/catalog.js';

export function addCatalogCommands(program: Command): void {
  const catalog = withView(program.command('catalog'))
    .argument('[words...]', 'what to search for')
    .description('list the operations that you, or a role, may use')
    .option('--denied', 'also list those that may not be used (admins and auditors)')
    .action(showCatalog);

  // An option that both declare is read by the parent.
  withView(catalog.command('explain <operation>'))
    .description('show what may be called and seen of an operation, and why')
    .action((name: string, _options, command: Command) =>
      explainOperation(name, command.optsWithGlobals()),
    );
  withView(catalog.command('stubs'))
    .description('write bx.pyi and bx.d.ts, for editors and type checkers')
    .option('--out <folder>', 'where to write them', '.')
    .action((_options, command: Command) => writeStubs(command.optsWithGlobals()));
}

function withView(command: Command): Command {
  return command
    .option('--agent <name>', "apply this agent's rules too")
    .option('--role <names>', 'see it as these roles would (admins and auditors)')
    .option('--json', 'print JSON');
}
