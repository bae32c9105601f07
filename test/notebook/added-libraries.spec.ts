import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startDriver } from '@bx/sandbox';
import { beforeAll, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const python = process.env.BX_PYTHON ?? 'python3';
const WRITE_WHEEL = `import sys, zipfile
folder, version, needs = sys.argv[1:]
info = f"vat_rates-{version}.dist-info"
with zipfile.ZipFile(f"{folder}/vat_rates-{version}-py3-none-any.whl", "w") as wheel:
    wheel.writestr("vat.py", "import numpy\\nSTANDARD = 19")
    wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: vat-rates\\nVersion: {version}\\nRequires-Dist: {needs}\\n")
    wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr(f"{info}/RECORD", "")`;

const wheels = scratchDir();
const folder = join(scratchDir(), 'libraries');

function install(libraries: string[], into = folder) {
  const config = JSON.stringify({ sandbox: { libraries }, tenants: { acme: {} } });
  return runBx(['install-libraries', '--config', scratchFile('bx.yaml', config)], {
    env: { BX_PYTHON: python, BX_LIBRARIES: into, PIP_NO_INDEX: '1', PIP_FIND_LINKS: wheels },
  });
}

beforeAll(async () => {
  execFileSync(python, ['-c', WRITE_WHEEL, wheels, '1.0', 'numpy']);
  execFileSync(python, ['-c', WRITE_WHEEL, wheels, '2.0', 'numpy<1']);
  expect(await install(['VAT_Rates==1'])).toMatchObject({ exitCode: 0 });
});

it('lets cells import the library, and brings no second copy of what it needs', async () => {
  const stack = await Stack.start(
    {
      sandbox: { libraries: ['VAT_Rates==1'] },
      tenants: {
        acme: { keys: keysFor({ ana: ['clerk'] }), roles: { clerk: {} }, agents: { plain: {} } },
      },
    },
    { env: { BX_LIBRARIES: folder } },
  );
  const session = await stack.session('ana', 'plain');
  expect(await session.exec('%pip list\nimport vat; vat.STANDARD')).toMatchObject({
    stdout: expect.stringContaining('vat-rates 1.0'),
    value: 19,
  });
  expect(existsSync(join(folder, 'numpy'))).toBe(false);
});

it("changes nothing when a library disagrees with bx's pins", async () => {
  const { exitCode, stderr } = await install(['vat-rates==2.0']);
  expect([exitCode === 0, stderr]).toEqual([false, expect.stringContaining('Nothing was changed')]);
  expect(existsSync(join(folder, 'vat_rates-1.0.dist-info'))).toBe(true);
});

it.each(['vat-rates>=1', '--pre==1'])('refuses the pin %s', async (pin) => {
  expect((await install([pin])).stderr).toContain('a name and an exact version');
});

it('leaves a folder of other files alone', async () => {
  expect((await install([], wheels)).stderr).toContain('holds other files');
  expect(existsSync(join(wheels, 'vat_rates-1.0-py3-none-any.whl'))).toBe(true);
});

it('starts a worker only with what the config names', async () => {
  const start = (pins: string[]) =>
    startDriver('namespaces', {
      socketDir: scratchDir(),
      python,
      cgroup: 'auto',
      added: { folder, pins },
    });
  await expect(start(['vat-rates==2.0'])).rejects.toThrow('Run `bx install-libraries`');
  const driver = await start([]);
  atEnd(() => driver.close());
  expect(driver.libraries).toEqual([]);
});
