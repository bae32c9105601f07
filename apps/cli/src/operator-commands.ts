import { ROLES } from '@bx/config';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { addConnectCommand } from './connect-command.js';
import type { DemoErpOptions } from './demo/demo-erp.js';
import type { DemoOptions } from './demo/demo.js';
import type { UpOptions } from './operator/up.js';

/** Each command is loaded when it runs, so that the client commands start quickly. */
export function addOperatorCommands(program: Command): void {
  const config = ['--config <file>', 'the config file (default: $BX_CONFIG or bx.yaml)'] as const;
  const port = ['--port <n>', 'the port to listen on', parsePort] as const;
  const model = new Option(
    '--model <where>',
    'serve a small open model as the default one (a download of 6.2 GB)',
  ).choices(['local']);

  program
    .command('up')
    .description('run every role, with a private Postgres and Redis unless their URLs are set')
    .option(...config)
    .option(...port)
    .option('--data-dir <dir>', 'where to keep data', '.bx/data')
    .addOption(model)
    .action(async (options: UpOptions) => (await import('./operator/up.js')).up(options));

  program
    .command('serve')
    .description('run one role, configured by environment')
    .addArgument(new Argument('<role>').choices(ROLES))
    .action(async (role: (typeof ROLES)[number]) =>
      (await import('./operator/serve.js')).serve(role),
    );

  program
    .command('demo')
    .description('run bx with the demo ERP, and show one worked example')
    .option('--exit', 'stop after the example')
    .option(...port)
    .option('--data-dir <dir>', 'where to keep data', '.bx/demo')
    .addOption(model)
    .action(async (options: DemoOptions) => (await import('./demo/demo.js')).demo(options));

  program
    .command('demo-erp')
    .description('run the demo ERP alone')
    .option('--data <dir>', "serve this folder's CSV files instead of the seeded data")
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option(...port, 8090)
    .action(async (options: DemoErpOptions) =>
      (await import('./demo/demo-erp.js')).demoErp(options),
    );

  program
    .command('init')
    .description('write a starter config')
    .option(...config)
    .action(async (options: { config?: string }) =>
      (await import('./operator/init.js')).init(options),
    );

  addConnectCommand(program, config);

  program
    .command('doctor')
    .description('check the host and the config')
    .option(...config)
    .option('--json', 'print JSON')
    .action(async (options: { config?: string; json?: boolean }) =>
      (await import('./operator/doctor.js')).doctor(options),
    );

  program
    .command('install-libraries')
    .description("install the Python libraries in the config's sandbox.libraries")
    .option(...config)
    .action(async (options: { config?: string }) =>
      (await import('./operator/install-libraries.js')).installLibraries(options),
    );

  program
    .command('migrate')
    .description('bring the database at DATABASE_URL up to date')
    .action(async () => (await import('./operator/migrate.js')).migrateDatabase());

  program
    .command('reseal')
    .description('seal all stored data with BX_SECRET_KEY, so that older keys can be retired')
    .action(async () => (await import('./operator/reseal.js')).resealDatabase());

  program
    .command('move-blobs')
    .description("move the files, snapshots and long results in Postgres to the config's blobs.s3")
    .option(...config)
    .action(async (options: { config?: string }) =>
      (await import('./operator/move-blobs.js')).moveBlobsToStore(options),
    );
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a number from 0 to 65535.');
}
