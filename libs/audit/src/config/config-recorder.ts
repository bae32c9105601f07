import { type Config, readsSection, type Role } from '@bx/config';
import { BxError } from '@bx/contract';
import { type Database, lockUntilCommit, type Sql } from '@bx/runtime';
import type { AuditLog } from '../audit-log.js';
import * as recorded from '../tables/recorded-configs.js';
import { changeBetween, isAffected, type Part, partsOf } from './config-changes.js';

const FORMAT = 1;
const PLACE = 'recorded config';

/**
 * Records how a config differs from the last one that any process recorded. That one is kept in
 * Postgres, so a change is noticed after downtime, and only by the first replica that meets it.
 */
export class ConfigRecorder {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly roles: readonly Role[],
  ) {}

  /** `running` is the config that this one replaces, unless the process is only starting. */
  async record(config: Config, running?: Config): Promise<void> {
    const { shared } = this.db;
    const earlier = await recorded.listTenants(shared);
    const rolesRunBefore = [...new Set(earlier.map(({ role }) => role))];
    for (const tenant of new Set([...config.tenants.keys(), ...earlier.map(({ name }) => name)])) {
      if (running && !isAffected(tenant, running, config)) continue;
      await this.db.transaction(tenant, (sql) =>
        this.recordFor(sql, config, rolesRunBefore, !running),
      );
    }
    await recorded.addTenants(shared, this.roles, [...config.tenants.keys()]);
  }

  recordRefusal(tenant: string): Promise<void> {
    const entry = { kind: 'config.refused', detail: { by: this.roles } } as const;
    return this.audit.append({ tenant, subject: 'bx' }, entry);
  }

  private async recordFor(
    sql: Sql,
    config: Config,
    rolesRunBefore: Role[],
    atStart: boolean,
  ): Promise<void> {
    const { tenant } = sql;
    await lockUntilCommit(sql, `bx config ${tenant}`);
    const stored = await readParts(sql);
    const before = partsReadBy(this.roles, stored);
    const all = partsOf(config, tenant, (json) => sql.sealer.hash(json));
    const after = partsReadBy(this.roles, all);
    if (changeBetween(before, after).changed.length === 0) return;
    const parts = [...stored.filter((part) => !before.includes(part)), ...after];
    await recorded.store(sql, sql.sealer.seal(PLACE, { format: FORMAT, parts }));

    // What an installation starts out with is no change.
    const { changed, texts } = changeBetween(
      partsReadBy(rolesRunBefore, before),
      partsReadBy(rolesRunBefore, after),
    );
    if (changed.length === 0) return;
    const detail = { by: this.roles, changed, atStart: atStart || undefined };
    const entry = { kind: 'config.changed', detail, payload: texts } as const;
    await this.audit.appendWithin(sql, { tenant, subject: 'bx' }, entry);
  }
}

function partsReadBy(roles: readonly Role[], parts: Part[]): Part[] {
  return parts.filter(({ path }) => readsSection(roles, path.split('.', 1)[0] ?? path));
}

/** If what is stored cannot be opened, every part counts as changed. */
async function readParts(sql: Sql): Promise<Part[]> {
  const sealed = await recorded.sealedParts(sql);
  try {
    return sealed ? sql.sealer.open<{ parts: Part[] }>(PLACE, sealed).parts : [];
  } catch (error) {
    if (error instanceof BxError) return [];
    throw error;
  }
}
