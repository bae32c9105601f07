import { type Command, Option } from 'commander';
import { listAudit, verifyAudit } from './client/audit.js';
import type { Output } from './client/connection.js';
import { eraseRun } from './client/erase.js';
import { exportAudit } from './client/export.js';
import type { ReplayOptions } from './client/replay.js';

function withFilters(command: Command): Command {
  return command
    .option('--from <time>', 'at or after this date or time, such as 2026-03-09T10:00:00Z')
    .option('--to <time>', 'before this time, or through this date')
    .option('--subject <name>', 'by this person')
    .option('--agent <name>', 'through this agent')
    .option('--operation <name>', 'calls of this operation, such as erp.update_order')
    .option('--outcome <name>', 'such as ok, denied or failed')
    .option('--kind <name>', 'such as call or run.started')
    .option('--business-id <id>', 'calls that named or returned this id')
    .option('--session <id>', 'in this session')
    .option('--run <id>', 'in this run');
}

/** What checks signatures is loaded when it runs, so that the other commands start quickly. */
export function addAuditCommands(program: Command): void {
  const json = ['--json', 'print JSON'] as const;
  const run = ['--run <id>', 'the run'] as const;
  const checkpoints = () => import('./client/checkpoint.js');

  const audit = program
    .command('audit')
    .description('search, check, export or erase from the audit log');
  withFilters(audit.command('list'))
    .description('list matching records, newest first')
    .option('--limit <n>', 'how many, up to 1000', '50')
    .option(...json)
    .action(listAudit);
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
  withFilters(audit.command('export'))
    .description("print every matching record; or with --run alone, that run's signed receipt")
    .addOption(
      new Option('--format <name>', 'of the records (default: jsonl)').choices(['csv', 'jsonl']),
    )
    .option('--output <file>', 'write the records to this file')
    .option(...json)
    .action(exportAudit);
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
