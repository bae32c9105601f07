import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { ConnectorConfig } from '@bx/config';
import { backoffMs, type BxError, messageOf } from '@bx/contract';
import { type Connector, NotSentError, UpstreamError } from '@bx/plugin';
import type { PersonalGrants } from './auth/personal-grants.js';
import type { ConnectorHost } from './connector-host.js';
import { loadConnector, sourceOf } from './load-connector.js';
import { turnedOff } from './protection/turnstile.js';
import type * as connectorStates from './tables/connector-states.js';

const BACKOFF = { firstMs: 2000, maxMs: 60_000 };

/** One entry of the config. It has no connector while it is turned off or its system is away. */
export class ConnectorSlot {
  connector?: Connector;
  /** If each person uses it with their own grant. */
  grants?: PersonalGrants;
  /** Why it could not be loaded. */
  problem?: string;
  private readonly files: string;
  private loading: Promise<unknown> = Promise.resolve();
  private failures = 0;
  private retryAt = Infinity;
  private closing?: Promise<void>;

  constructor(
    readonly name: string,
    private readonly config: ConnectorConfig,
    private readonly host: ConnectorHost,
  ) {
    this.files = versionOfFiles(config);
  }

  /** A slot that a reload leaves as it was keeps its connections, tokens and server process. */
  matches(config: ConnectorConfig): boolean {
    return isDeepStrictEqual(this.config, config) && this.files === versionOfFiles(config);
  }

  async load(): Promise<void> {
    if (!this.config.enabled || this.closing) return;
    const loading = loadConnector(this.name, this.config, {
      ...this.host,
      personalGrants: (...given) => (this.grants = this.host.personalGrants(...given)),
    });
    this.loading = loading.then((connector) => (this.connector = connector));
    await this.loading;
    this.problem = undefined;
  }

  /** Throws for a fault in the config, but not for a system that is down or refuses. */
  async loadIfReachable(): Promise<void> {
    try {
      await this.load();
    } catch (error) {
      this.problem = messageOf(error);
      this.retryAt = performance.now() + backoffMs(BACKOFF, this.failures++);
      if (!((error as Error).cause instanceof UpstreamError)) throw error;
    }
  }

  /** True if it is time to try an unavailable system again. */
  get isDue(): boolean {
    return !this.connector && performance.now() >= this.retryAt;
  }

  /** What a call gets while there is no connector. The problem's details are for operators. */
  get refusal(): BxError {
    if (!this.config.enabled) return turnedOff(this.name);
    return new NotSentError('upstream_error', `The ${this.name} connector is unavailable.`);
  }

  get listing(): connectorStates.Listing {
    const { name, config, connector, problem } = this;
    const status = connector ? 'enabled' : config.enabled ? 'unavailable' : 'disabled';
    const operations = connector?.operations.length ?? 0;
    const shown = problem?.replace(/[\p{Cc}\p{Cs}]/gu, ' ');
    return { name, kind: config.kind, status, operations, problem: shown };
  }

  close(): Promise<void> {
    return (this.closing ??= this.loading
      .catch(() => undefined)
      .then(() => this.connector?.close()));
  }
}

function versionOfFiles(config: ConnectorConfig): string {
  const { ca, cert, key } = ('tls' in config && config.tls) || {};
  const files = [ca, cert, key, sourceOf(config)];
  return files
    .map((file) => (file ? statSync(file, { throwIfNoEntry: false }) : undefined))
    .map((stats) => `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`)
    .join();
}
