import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { expect, it } from '@jest/globals';
import type { startModelServer } from '../support/model-server.js';
import type { Container } from './container.js';

export const API = 'http://127.0.0.1:8080';

export interface Installation {
  analyst: BxClient;
  admin: BxClient;
  model: Awaited<ReturnType<typeof startModelServer>>;
  roles: Record<'orchestrator' | 'worker' | 'proxy', Container>;
  /** Stops the worker and then its proxy, starts new ones, and gives the exit codes. */
  replaceWorker(): Promise<number[]>;
}

/** What any installation with deploy/compose/config/demo.yaml must do. */
export function itDoesTheMainJob(installation: () => Installation) {
  const execute = async (code: string, sessionId?: string) => {
    const { analyst } = installation();
    return analyst.execute(sessionId ?? (await analyst.createSession('buyer')).id, code);
  };

  it('runs gVisor, limited by cgroups', async () => {
    expect(await (await fetch(`${API}/readyz`)).json()).toMatchObject({
      ok: true,
      workers: [{ driver: 'gvisor', limits: expect.stringMatching(/^cgroup/) }],
    });
  });

  it('has the gVisor that is pinned', async () => {
    const script = readFileSync(join(PACKAGE_ROOT, 'setup/build-gvisor'), 'utf8');
    const version = await installation().roles.worker.exec(['runsc', '--version']);
    expect(version).toContain(/^gvisor=(.+)$/m.exec(script)![1]);
  });

  it('gives privileges to the worker alone', async () => {
    const { orchestrator, proxy, worker } = installation().roles;
    expect(await orchestrator.privileges()).toEqual({ uid: 1000, hasCapabilities: false });
    expect(await proxy.privileges()).toEqual({ uid: 1000, hasCapabilities: false });
    expect(await worker.privileges()).toEqual({ uid: 0, hasCapabilities: true });
  });

  it("runs the worked example for a scripted model, with the ERP's data masked", async () => {
    const { analyst, admin, model } = installation();
    const script = join(PACKAGE_ROOT, 'examples/low-margin-orders/script.py');
    model.script({ calls: [readFileSync(script, 'utf8')] }, { text: 'Done.' });

    const run = await analyst.run({ agent: 'buyer', goal: 'Find the riskiest orders.' });
    expect(run).toMatchObject({
      status: 'succeeded',
      cells: [
        {
          value: expect.stringContaining('The riskiest is order'),
          stdout: expect.stringContaining('tok1'),
        },
      ],
    });
    expect(await admin.audit({ runId: run.id, kind: 'call' })).toHaveLength(3);
    expect(await admin.verifyAudit()).toMatchObject({ ok: true });
  });

  it('tells the prompt and the scanner of the library that the build added', async () => {
    expect(installation().model.raw[0]!.body).toContain('It can also import humanize.');
    expect(await execute('import humanize; humanize.intcomma(1234567)')).toMatchObject({
      value: '1,234,567',
    });
    expect((await execute('import cffi')).error).toMatchObject({ code: 'scan_rejected' });
  });

  it('runs JavaScript', async () => {
    const { analyst } = installation();
    const { id } = await analyst.createSession('buyer');
    const code = '(await bx.erp.getOrder({ id: 7 })).order_id';
    expect(await analyst.execute(id, code, { language: 'javascript' })).toMatchObject({ value: 7 });
  });

  it('has the font for charts', async () => {
    const code = 'import matplotlib.pyplot as plt; plt.bar(["北京", "東京"], [3, -1]); plt.show()';
    expect(await execute(code)).toMatchObject({
      stderr: expect.not.stringContaining('Glyph'),
      artifacts: [{ mediaType: 'image/png' }],
    });
  });

  it('serves the console', async () => {
    const page = await (await fetch(`${API}/console`)).text();
    const script = /src="(\/console\/assets\/[^"]+)"/.exec(page)![1];
    expect((await fetch(`${API}${script}`)).status).toBe(200);
  });

  it('drains a worker within its grace period, and keeps its sessions', async () => {
    const { id } = await installation().analyst.createSession('buyer');
    await execute('kept = bx.erp.get_order(id=41)["order_id"]', id);
    expect(await installation().replaceWorker()).toEqual([0, 0]);
    expect(await execute('kept + 1', id)).toMatchObject({ value: 42 });
  });
}
