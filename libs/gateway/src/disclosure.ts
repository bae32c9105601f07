import { BxError, type CellFact, type Json, type JsonObject } from '@bx/contract';
import type { FileValue, Operation, Page, Reply } from '@bx/plugin';
import type { Masker, RowScope } from '@bx/policy';
import { type Call, maskerFor } from './call.js';
import { markDecimals } from './decimals.js';
import { readParentsFor } from './parent-reads.js';
import type { PermittedCall } from './permitted-call.js';

type WholeReply = Exclude<Reply, { kind: 'list' }>;
type OpaqueReply = Exclude<WholeReply, { kind: 'value' }>;

/** Turns one operation's replies into what the caller may see: scoped first, then masked. */
export class Disclosure {
  readonly scope: RowScope;
  private readonly masker: Masker;
  private readonly operation: Operation;
  private readonly args: JsonObject;
  private readonly returns: Operation['returns'];

  constructor(
    private readonly call: Call,
    { operation, clearArgs, reach }: Pick<PermittedCall, 'operation' | 'clearArgs' | 'reach'>,
  ) {
    [this.operation, this.args] = [operation, clearArgs];
    this.returns = reach ? { ...operation.returns, decimals: reach.decimals } : operation.returns;
    this.scope = call.rights.rowScope(operation, clearArgs);
    this.masker = maskerFor(call);
    this.masker.noteRequest(clearArgs);
  }

  get maskedFields(): Set<string> {
    return this.masker.maskedFields;
  }

  get withheld(): CellFact[] {
    const { name: operation } = this.operation;
    return [...this.masker.withheldFields].map((field) => ({
      code: 'text_withheld',
      operation,
      field,
    }));
  }

  /** Before a read is sent: refuses one whose arguments name a parent outside the scope. */
  async checkParents(): Promise<void> {
    await this.readParentsFor((scope) => scope.admitsArguments());
    if (!this.scope.admitsArguments()) throw this.scope.refusal();
  }

  async rowsOf({ rows, path }: Page, atMost = Infinity): Promise<Json[]> {
    await this.readParentsFor((scope) => scope.filter(rows));
    return this.shown(this.scope.filter(rows).slice(0, atMost), path) as Json[];
  }

  /** Throws if the caller may not have it. */
  async ofRead(reply: WholeReply, first?: number): Promise<Json> {
    if (reply.kind !== 'value') {
      if (this.mayReceive(reply)) return this.unstructured(reply);
      const obstacle = this.scope.obstacleToOpaque(textOf(reply));
      if (obstacle instanceof BxError) throw obstacle;
      const { name } = this.operation;
      const message = `${name} answered with ${reply.kind === 'file' ? 'a file' : 'text'}, which cannot be masked. A role must list it under unmaskable.`;
      throw new BxError('denied', message);
    }
    await this.readParentsFor((scope) => scope.reveal(reply.value));
    const value = this.scope.reveal(reply.value);
    if (value === undefined) throw this.scope.refusal();
    this.scope.assertJudged();
    return this.shown(Array.isArray(value) ? value.slice(0, first) : value);
  }

  /** The write has happened, so a reply that may not be seen is withheld, and is no error. */
  ofWrite(reply: Reply): Json {
    if (reply.kind === 'list') return null;
    if (reply.kind === 'value') return this.shown(this.scope.withoutForeign(reply.value));
    return this.mayReceive(reply) ? this.unstructured(reply) : null;
  }

  private readParentsFor(judge: (scope: RowScope) => unknown): Promise<void> {
    return readParentsFor(this.call, this.operation, this.args, judge);
  }

  private mayReceive(reply: OpaqueReply): boolean {
    const obstacle = this.scope.obstacleToOpaque(textOf(reply));
    return this.call.rights.mayReceive(this.operation, reply.kind, obstacle);
  }

  private unstructured(reply: OpaqueReply): Json {
    const show = (part: string | FileValue): Json =>
      typeof part === 'string'
        ? this.masker.maskMessage(part)
        : { $file: { ...part.$file, name: this.masker.maskMessage(part.$file.name) } };
    return reply.parts ? reply.parts.map(show) : show(reply.value);
  }

  private shown(value: Json, path?: string[]): Json {
    return markDecimals(this.masker.mask(value, path), { returns: this.returns });
  }
}

function textOf(reply: OpaqueReply): string {
  return reply.kind === 'text' ? reply.value : '';
}
