import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { eventually } from '../support/eventually.js';
import { scratchDir } from '../support/scratch.js';
import type { Block } from './markdown.js';

interface Outcome {
  hasFailed: boolean;
  output: string;
}

/** Someone who follows one page, with a folder, a shell and a session of their own. */
export class Reader {
  private readonly folder = scratchDir();
  private readonly ana;
  private readonly bo;
  private session?: string;

  constructor(private readonly env: Record<string, string>) {
    this.ana = new BxClient(env.BX_URL!, env.ANA_KEY);
    this.bo = new BxClient(env.BX_URL!, env.BO_KEY);
    const main = join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js');
    writeFileSync(join(this.folder, 'bx'), `#!/bin/sh\nexec node '${main}' "$@"\n`, {
      mode: 0o755,
    });
    mkdirSync(join(this.folder, 'node_modules'));
    symlinkSync(PACKAGE_ROOT, join(this.folder, 'node_modules/bx'));
    this.write('package.json', '{ "type": "module" }');
    this.write('exported', '');
  }

  write(name: string, text: string) {
    writeFileSync(join(this.folder, name), text);
  }

  run({ language, text }: Block): Promise<Outcome> {
    return language === 'sh' ? this.type(text) : this.runCell(language, text);
  }

  async pendingRequest() {
    return (await eventually(async () => (await this.bo.approvals({ status: 'pending' }))[0])).id;
  }

  private async runCell(language: string, code: string) {
    this.session ??= (await this.ana.createSession('assistant')).id;
    const { id } = await this.ana.execute(this.session, code, { language, wait: false });
    for await (const event of this.ana.cellEvents(id)) if (event.type === 'cell.finished') break;
    const { stdout, valueText = '', error } = await this.ana.getCell(id);
    const failure = error ? `${error.code}: ${error.message}` : '';
    return { hasFailed: Boolean(error), output: stdout + valueText + failure };
  }

  private async type(commands: string) {
    const env = {
      BX_PYTHON: process.env.BX_PYTHON,
      PATH: [this.folder, dirname(process.execPath), process.env.PATH].join(':'),
      BX_API_KEY: this.env.ANA_KEY,
      ...this.env,
    };
    const script = [
      'exec 2>&1; source exported',
      await this.withIds(commands),
      'export -p >exported.$$; mv exported.$$ exported',
      '[[ -z $! ]] || wait $!',
    ].join('\n');
    return new Promise<Outcome>((resolve) =>
      execFile(
        'bash',
        ['-eo', 'pipefail', '-c', script],
        { cwd: this.folder, env },
        (error, output) => resolve({ hasFailed: Boolean(error), output }),
      ),
    );
  }

  /** Puts in the ids that a reader would copy from what the last command printed. */
  private async withIds(commands: string) {
    if (commands.includes('REQUEST_ID')) {
      return commands.replaceAll('REQUEST_ID', await this.pendingRequest());
    }
    if (commands.includes('SCHEDULE_ID')) {
      return commands.replaceAll('SCHEDULE_ID', (await this.ana.schedules())[0]!.id);
    }
    if (commands.includes('CELL_ID')) {
      const [call] = await this.bo.audit({ kind: 'call' });
      return commands.replaceAll('CELL_ID', call!.cellId!);
    }
    if (!commands.includes('RUN_ID')) return commands;
    return commands.replaceAll('RUN_ID', (await this.ana.runsPage()).items[0]!.id);
  }
}
