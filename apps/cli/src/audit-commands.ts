import type { Command } from 'commander';
import { verifyAudit } from './client/audit.js';
import type { Output } from './client/connection.js';
import { eraseRun } from './client/erase.js';
import { exportRun } from './client/export.js';
import type { ReplayOptions } from './client/replay.js';

/** What checks signatures is loaded when it runs, so that the other commands start quickly. */
export function addAuditCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const run = ['--run <id>', 'the run'] as const;
  const checkpoints = () => import('./client/checkpoint.js');

  const audit = program.command('audit').description('check, export or erase from the audit log');
  audit
    .command('verify')
    .description("recompute the tenant's hash chain")
    .option('--checkpoint <file>', 'also check that nothing up to this checkpoint is lost')
    .option('--key <key>', "with --checkpoint, the signing key to trust (default: the server's)")
    .option(...json)
    .action(async (options: Output & { checkpoint?: string; key?: string }) =>
      options.checkpoint === undefined
        ? verifyAudit(options)
        : (await checkpoints()).verifyAgainst(options.checkpoint, options),
    );
  audit
    .command('checkpoint')
    .description('print a signed checkpoint of the chain, to keep elsewhere')
    .option(...json)
    .action(async () => (await checkpoints()).printCheckpoint());
  audit
    .command('keys')
    .description('list the public keys that sign checkpoints and receipts')
    .option(...json)
    .action(async (options: Output) => (await checkpoints()).listSigningKeys(options));
  audit
    .command('export')
    .description("print a run's signed receipt")
    .requiredOption(...run)
    .option(...json)
    .action(exportRun);
  audit
    .command('erase')
    .description("erase a run's content for good, and end its session and forks")
    .requiredOption(...run)
    .option(...json)
    .action(eraseRun);

  program
    .command('replay <bundle>')
    .description("check a receipt's signature, and run its code again in a local sandbox")
    .option(
      '--key <key>',
      "the signing key to trust: a public key, its id or a file (default: the server's)",
    )
    .option('--driver <name>', 'the sandbox driver', 'namespaces')
    .option(...json)
    .action(async (file: string, options: ReplayOptions) =>
      (await import('./client/replay.js')).replay(file, options),
    );
}
