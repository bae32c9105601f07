import type { Operation } from '@bx/catalog';
import type { FileValue, Page, Reply } from '@bx/connectors';
import { BxError } from '@bx/errors';
import type { Json } from '@bx/json';
import type { Masker, RowScope } from '@bx/policy';
import { type Call, maskerFor } from './call.js';
import { markDecimals } from './decimals.js';

type WholeReply = Exclude<Reply, { kind: 'list' }>;

/** Turns one operation's replies into what the caller may see: scoped first, then masked. */
export class Disclosure {
  readonly scope: RowScope;
  private readonly masker: Masker;

  constructor(
    private readonly call: Call,
    private readonly operation: Operation,
  ) {
    this.scope = call.rights.rowScope(operation);
    this.masker = maskerFor(call);
  }

  get maskedFields(): Set<string> {
    return this.masker.maskedFields;
  }

  rowsOf({ rows, path }: Page, atMost = Infinity): Json[] {
    return this.scope
      .filter(rows)
      .slice(0, atMost)
      .map((row) => this.shown(row, path));
  }

  /** Throws if the caller may not have it. */
  ofRead(reply: WholeReply, first?: number): Json {
    if (reply.kind !== 'value') {
      if (this.mayReceive(reply.kind)) return this.unstructured(reply);
      const { name } = this.operation;
      const message = `${name} answered with ${reply.kind === 'file' ? 'a file' : 'text'}, which cannot be masked. A role must list it under unmaskable.`;
      throw new BxError('denied', message);
    }
    const value = this.scope.reveal(reply.value);
    if (value === undefined) throw this.scope.refusal();
    this.scope.assertJudged();
    return this.shown(Array.isArray(value) ? value.slice(0, first) : value);
  }

  /** The write has happened, so a reply that may not be seen is withheld, and is no error. */
  ofWrite(reply: Reply): Json {
    if (reply.kind === 'list') return null;
    if (reply.kind === 'value') return this.shown(this.scope.withoutForeign(reply.value));
    return this.mayReceive(reply.kind) ? this.unstructured(reply) : null;
  }

  private mayReceive(kind: 'file' | 'text'): boolean {
    return this.call.rights.mayReceive(this.operation, kind);
  }

  private unstructured(reply: Exclude<WholeReply, { kind: 'value' }>): Json {
    const show = (part: string | FileValue): Json =>
      typeof part === 'string'
        ? this.masker.mask(part)
        : { $file: { ...part.$file, name: this.masker.mask(part.$file.name) } };
    return reply.kind === 'file' && reply.parts ? reply.parts.map(show) : show(reply.value);
  }

  private shown(value: Json, path?: string[]): Json {
    return markDecimals(this.masker.mask(value, path), this.operation);
  }
}
