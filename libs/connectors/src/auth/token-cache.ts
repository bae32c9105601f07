import type { AccessToken } from './token-endpoint.js';

const MAX_HOLDERS = 10_000;

/** Access tokens by holder. Calls that need one at the same time share one request for it. */
export class TokenCache {
  private readonly tokens = new Map<string, AccessToken>();
  private readonly pending = new Map<string, Promise<AccessToken>>();

  /** `obtain` is told which token it replaces. */
  async get(holder: string, obtain: (spent?: string) => Promise<AccessToken>): Promise<string> {
    const held = this.tokens.get(holder);
    if (held && Date.now() < held.renewAt) return held.accessToken;

    const request = this.pending.get(holder) ?? this.keep(holder, obtain(held?.accessToken));
    this.pending.set(holder, request);
    return (await request).accessToken;
  }

  /** The system refused this token. One that has already replaced it stays. */
  discard(holder: string, accessToken: string): void {
    if (this.tokens.get(holder)?.accessToken !== accessToken) return;
    this.tokens.set(holder, { accessToken, renewAt: 0 });
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.pending.values());
  }

  private async keep(holder: string, request: Promise<AccessToken>): Promise<AccessToken> {
    try {
      const token = await request;
      this.tokens.delete(holder);
      this.tokens.set(holder, token);
      const [oldest = ''] = this.tokens.keys();
      if (this.tokens.size > MAX_HOLDERS) this.tokens.delete(oldest);
      return token;
    } finally {
      this.pending.delete(holder);
    }
  }
}
