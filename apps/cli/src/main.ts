import { readSecretFiles, VERSION } from '@bx/config';
import { BxError } from '@bx/contract';
import { Command } from 'commander';
import { addClientCommands } from './client-commands.js';
import { addOperatorCommands } from './operator-commands.js';

// A reader such as `head` may close the pipe before we have finished.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const program = new Command('bx')
  .description('Models act on business systems by writing sandboxed, governed, audited code.')
  .version(VERSION)
  .showHelpAfterError('Run "bx help" for the commands.');
addOperatorCommands(program);
addClientCommands(program);

try {
  Object.assign(process.env, readSecretFiles(process.env));
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof BxError ? `bx: ${error.message}` : error);
  process.exitCode = 1;
}
// Everything has been closed; a library's stray timer must not keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
