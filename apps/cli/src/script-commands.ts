import type { Command } from 'commander';
import { deleteScript, listScripts, runScript, saveScript, showScript } from './client/scripts.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addScriptCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const scripts = program
    .command('scripts')
    .description('save runs as scripts, and run them with no model');
  scripts
    .command('list [name]', { isDefault: true })
    .description('list the scripts, or the versions of one')
    .option(...json)
    .action(listScripts);
  scripts
    .command('save <name>')
    .description('save a successful run, or a file of code, as the next version of a script')
    .option('--run <id>', 'the run to save')
    .option('--code <file>', 'a .py, .js or .ts file to save instead; may be repeated', collect)
    .option('--param <name[=literal]>', 'make this a parameter; may be repeated', collect)
    .option('--operation <name>', 'one it may call without naming it; may be repeated', collect)
    .option('--description <text>', "what it does (default: the run's goal)")
    .option('--agent <name>', "the agent whose limits it runs under (default: the run's)")
    .option(...json)
    .action(saveScript);
  scripts
    .command('show <name>')
    .description("show a script's parameters and code; NAME@2 is its version 2")
    .option(...json)
    .action(showScript);
  scripts
    .command('run <name> [name=value...]')
    .description('run a script; NAME@2 is its version 2')
    .option('--session <id>', 'run it in this session')
    .option('--file <path>', 'upload a file, found under inputs/; may be repeated', collect)
    .option('--output-dir <folder>', 'save the artifacts here')
    .option('--dry-run', 'show the writes, and send none')
    .option(...json)
    .action(runScript);
  scripts
    .command('delete <name>')
    .description('delete all versions of a script')
    .action(deleteScript);
}
