import { join } from 'node:path';
import { startPostgres } from '../apps/cli/src/local/postgres.js';
import type { Rig } from './rig.js';

/** The client of servers/bare-notebook.ts, which has one session at a time. */
export class BareNotebook {
  private constructor(private readonly url: string) {}

  static async start(rig: Rig): Promise<BareNotebook> {
    const forkServer = await rig.peer('fork_server', join(rig.folder, 'forks')).nextLine();
    const { url } = rig.add(await startPostgres(rig.folder, rig.folder));
    return new BareNotebook(await rig.server('bare-notebook', forkServer, url));
  }

  async newSession(): Promise<void> {
    await this.post(null);
  }

  run(code: string): Promise<string> {
    return this.post(code);
  }

  private async post(code: string | null): Promise<string> {
    return (await fetch(this.url, { method: 'POST', body: JSON.stringify(code) })).text();
  }
}
