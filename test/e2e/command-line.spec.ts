import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { descendantsOf, procStat } from '../../libs/sandbox/src/process-tree.js';
import { BxProcess, runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { deadUrl } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { configFile, keysFor, secretOf, Stack } from '../support/stack.js';

const isRunning = (pid: number) => !['Z', undefined].includes(procStat(pid)[0]);

describe('bx demo', () => {
  const cwd = scratchDir();

  it('without a model, says so and runs the saved script through the platform', async () => {
    const { exitCode, stdout, stderr } = await runBx(['demo', '--exit', '--port', '0'], { cwd });
    // An ordinary user may have no cgroup, and is told so.
    expect([exitCode, stderr.replace(/^.*No cgroup can be made.*\n/, '')]).toEqual([0, '']);
    expect(stdout).toMatch(
      /No model is configured.*Code.*bx\.erp\.get_orders\.frame.*tok1.*erp\.get_orders \{"status":"pending","days":90\} +ok.*Masked fields\n {2}bank_account.*Answer\n {2}\d+ of [\d,]+ pending.*chain is intact.*BX_MODEL_URL=/s,
    );
  });

  it('leaves that run for the console, as the same version of a saved script at each start', async () => {
    const demo = new BxProcess(['demo', '--port', '0'], { cwd });
    atEnd(() => demo.stop());
    const [, url, key] = await demo.waitFor(/export BX_URL=(\S+) BX_API_KEY=(\S+)\n.*Ctrl-C/s);
    const run = {
      status: 'succeeded',
      steps: 0,
      script: { name: 'low-margin-orders', version: 1 },
    };
    expect((await new BxClient(url!, key!).runsPage({})).items).toMatchObject([run, run]);
    await demo.stop();
  });

  it('with a model in the environment, lets it write the code, then stays up', async () => {
    const model = await startModelServer();
    const script = readFileSync(join(PACKAGE_ROOT, 'examples/low-margin-orders/script.py'), 'utf8');
    model.script({ text: 'My plan.', calls: [script] }, { text: 'The scripted answer.' });
    const demo = new BxProcess(['demo', '--port', '0'], {
      cwd,
      env: { BX_MODEL_URL: model.url, BX_MODEL: 'stand-in' },
    });
    atEnd(() => demo.stop());

    const [, BX_URL, BX_API_KEY] = await demo.waitFor(
      /export BX_URL=(\S+) BX_API_KEY=(\S+)\n.*Ctrl-C/s,
    );
    expect(demo.stdout).toMatch(
      /The model stand-in writes the code.*My plan\..*Answer\n {2}The scripted answer\./s,
    );
    const input = 'bx.erp.get_suppliers.frame().head()';
    expect(
      await runBx(['exec', '-'], { input, env: { BX_URL: BX_URL!, BX_API_KEY: BX_API_KEY! } }),
    ).toMatchObject({ exitCode: 0 });
    expect(await demo.stop('SIGINT')).toBe(0);
  });
});

describe('bx init, doctor and up', () => {
  const cwd = scratchDir();
  const up = () => {
    const bx = new BxProcess(['up', '--port', '0'], { cwd });
    atEnd(() => bx.stop());
    return bx;
  };
  let BX_API_KEY: string;

  it('init writes a private config once, and doctor approves of it', async () => {
    expect((await runBx(['up'], { cwd })).stderr).toContain('Write one with `bx init`');
    BX_API_KEY = /BX_API_KEY=(\S+)/.exec((await runBx(['init'], { cwd })).stdout)![1]!;
    expect(statSync(join(cwd, 'bx.yaml')).mode & 0o777).toBe(0o600);
    expect(await runBx(['init'], { cwd })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('already exists'),
    });

    const { ok, findings } = JSON.parse((await runBx(['doctor', '--json'], { cwd })).stdout);
    expect(ok).toBe(true);
    expect(findings[1].detail).toMatch(
      /^The namespaces driver runs pandas .* Limits: (cgroup|rlimits)/,
    );
  });

  it.each(['SIGKILL', 'SIGTERM'] as const)(
    'up holds its data folder alone, and %s stops all it started',
    async (signal) => {
      const bx = up();
      const env = { BX_URL: await bx.url(), BX_API_KEY };
      expect((await runBx(['exec', '-'], { env, input: 'print(6 * 7)' })).stdout).toBe('42\n');
      expect((await runBx(['up', '--port', '0'], { cwd })).stderr).toContain(
        'another bx is using it',
      );

      const started = descendantsOf(bx.child.pid!);
      const runtime = realpathSync(join(cwd, '.bx/data/run'));
      expect(await bx.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
      await eventually(() => !started.some(isRunning));
      expect(existsSync(runtime)).toBe(signal === 'SIGKILL');
    },
  );

  it('up names a bad line of the config, and starts nothing', async () => {
    const config = scratchFile('bx.yaml', 'tenants:\n  acme:\n    agnets: {}\n');
    const dataDir = join(scratchDir(), 'data');
    expect(await runBx(['up', '--config', config, '--data-dir', dataDir])).toMatchObject({
      exitCode: 1,
      stderr: `bx: ${config}:3: tenants.acme.agnets is not a known key\n`,
    });
    expect(existsSync(dataDir)).toBe(false);
  });

  it('doctor prints the flows, and warns of settings that match nothing', async () => {
    const analyst = { read: ['erp.*', 'crm.*'], mask: { phone: 'redact', bank_acount: 'token' } };
    const connectors = { erp: (await demoErp()).connector };
    const flows = { destinations: { 'erp.pya': ['iban'] } };
    const config = configFile({ tenants: { acme: { connectors, roles: { analyst }, flows } } });

    const { findings } = JSON.parse((await runBx(['doctor', '--config', config, '--json'])).stdout);

    expect(findings.at(-2)).toEqual({
      check: 'Flows of acme',
      status: 'warning',
      detail: expect.stringMatching(/^erp.pya under destinations matches no.*\nUntrusted in erp\./),
    });

    const { check, status, detail } = findings.at(-1);
    expect([check, status]).toEqual(['Policy of acme', 'warning']);
    expect(detail.split('\n')).toEqual([
      expect.stringContaining('crm.*'),
      expect.stringContaining('bank_acount'),
    ]);
  });

  it('doctor names each thing that is wrong', async () => {
    const dead = await deadUrl();
    const config = configFile({
      models: { default: { baseUrl: dead, model: 'm' } },
      tenants: { acme: { connectors: { erp: { openapi: 'missing.yaml' } } } },
    });
    const env = {
      DATABASE_URL: dead.replace('http', 'postgres'),
      REDIS_URL: dead.replace('http', 'redis'),
      BX_PYTHON: '/no/python',
    };
    const { exitCode, stdout } = await runBx(['doctor', '--config', config], { env });
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(
      /BX_PYTHON.*Postgres is unavailable.*Redis is unavailable.*cannot be reached.*missing.yaml: there is no such file/s,
    );
  });
});

describe('the clients', () => {
  let stack: Stack;
  let model: Awaited<ReturnType<typeof startModelServer>>;
  const bx = (args: string[], more = {}) =>
    runBx(args, { env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana'), ...more } });

  beforeAll(async () => {
    model = await startModelServer();
    stack = await Stack.start({
      models: { default: { baseUrl: model.url, model: 'stand-in' } },
      tenants: {
        acme: {
          keys: keysFor({ ana: ['analyst', 'admin'] }),
          connectors: { erp: (await demoErp()).connector },
          roles: { analyst: { read: ['erp.*'] } },
          agents: { buyer: {} },
        },
      },
    });
  });

  it('run shows each step, with no control characters from the model', async () => {
    model.script({ text: 'I multiply.\x1b[2J', calls: ['print(6 * 7)'] }, { text: 'It is 42.' });
    const { exitCode, stdout } = await bx(['run', 'Multiply']);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(
      /I multiply\..*Code\n {2}print\(6 \* 7\).*Output.*\n {2}42\n.*It is 42\..*Run succeeded after 2 model turns/s,
    );
    expect(stdout).not.toContain('\x1b');
  });

  it('run --json prints the run, and fails with it', async () => {
    model.script({ fail: { status: 401 } });
    const { exitCode, stdout } = await bx(['run', 'Go', '--json']);
    expect([exitCode, JSON.parse(stdout).error.code]).toEqual([1, 'model_error']);
  });

  it('exec runs a file as Windows saves it, and reports a failure', async () => {
    const file = scratchFile(
      'cell.py',
      Buffer.from('\uFEFFprint("订单")\r\n{}["x"]\r\n', 'utf16le'),
    );
    expect(await bx(['exec', file])).toMatchObject({
      exitCode: 1,
      stdout: '订单\n',
      stderr: expect.stringContaining("KeyError: 'x'"),
    });
  });

  it('exec --json keeps every digit', async () => {
    expect((await bx(['exec', scratchFile('cell.py', '2**53 + 1'), '--json'])).stdout).toContain(
      '"value": 9007199254740993,',
    );
  });

  it('keys creates, lists and revokes', async () => {
    const { id, secret } = JSON.parse(
      (await bx(['keys', 'create', 'dee', '--roles', 'analyst', '--json'])).stdout,
    );
    expect((await bx(['catalog', 'inventory'], { BX_API_KEY: secret })).stdout).toMatch(
      /^bx\.erp\.query_inventory\(/,
    );
    await bx(['keys', 'revoke', id]);
    expect((await bx(['keys', 'list'])).stdout).toMatch(/dee +analyst +api +revoked/);
  });

  it('audit verify fails on a broken chain', async () => {
    expect(await bx(['audit', 'verify'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('intact'),
    });
    await stack.sql(`UPDATE audit_records SET subject = 'bo' WHERE seq = 2`);
    expect(await bx(['audit', 'verify'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('broken at record 2'),
    });
  });

  it('say what is wrong with the key or the address', async () => {
    expect((await bx(['catalog'], { BX_API_KEY: '' })).stderr).toBe(
      'bx: Set BX_API_KEY to your API key.\n',
    );
    expect((await bx(['catalog'], { BX_API_KEY: 'wrong' })).stderr).toBe(
      'bx: This API key is not known.\n',
    );
    expect((await bx(['catalog'], { BX_URL: await deadUrl() })).stderr).toMatch(
      /cannot be reached: connect ECONNREFUSED/,
    );
  });
});
