import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { SubmitOptions, Transport } from '../transport.js';

export const scripts = {
  saveScript(
    script: api.NewScript,
    { idempotencyKey }: Pick<SubmitOptions, 'idempotencyKey'> = {},
  ): Promise<api.Script> {
    return this.request('POST', '/v1/scripts', { body: script, idempotencyKey });
  },

  scripts(): Promise<api.ScriptSummary[]> {
    return this.all('/v1/scripts');
  },

  getScript(name: string, query: api.ScriptQuery = {}): Promise<api.Script> {
    return this.request('GET', path`/v1/scripts/${name}`, { query });
  },

  scriptVersions(name: string): Promise<api.ScriptSummary[]> {
    return this.all(path`/v1/scripts/${name}/versions`);
  },

  runScript(
    name: string,
    run: Partial<api.NewScriptRun> = {},
    { wait = true, idempotencyKey }: SubmitOptions = {},
  ): Promise<api.Run> {
    return this.request('POST', path`/v1/scripts/${name}/runs`, {
      body: run,
      query: { wait },
      idempotencyKey,
    });
  },

  async deleteScript(name: string): Promise<void> {
    await this.send('DELETE', path`/v1/scripts/${name}`);
  },
} satisfies ThisType<Transport>;
