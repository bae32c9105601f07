import { Command } from 'commander';
import { addClientCommands } from '../../../apps/cli/src/client-commands.js';
import { addOperatorCommands } from '../../../apps/cli/src/operator-commands.js';
import { code, table } from './table.js';

export const PROGRAM = new Command('bx');
addOperatorCommands(PROGRAM);
addClientCommands(PROGRAM);

function rowsOf(command: Command, above: string): string[][] {
  const name = `${above} ${command.name()}`;
  const operands = command.registeredArguments.map((argument) => {
    const text = argument.argChoices?.join('|') ?? argument.name() + (argument.variadic ? '…' : '');
    return argument.required ? `<${text}>` : `[${text}]`;
  });
  const options = command.options.filter(({ long }) => long !== '--json');
  const own = [
    code([name, ...operands].join(' ')),
    command.description(),
    options.map(({ flags }) => code(flags)).join(' '),
  ];
  const isOnlyAGroup = command.commands.length > 0 && operands.length === 0;
  return [...(isOnlyAGroup ? [] : [own]), ...command.commands.flatMap((c) => rowsOf(c, name))];
}

export function commands() {
  return table(
    ['Command', 'Does', 'Options'],
    PROGRAM.commands.flatMap((command) => rowsOf(command, 'bx')),
  );
}
