import { Readable } from 'node:stream';
import { listCalls, signingKeyOf, takeCheckpoint, verifyChain } from '@bx/audit';
import * as api from '@bx/contract';
import { AuditTrail, bareOperation, notFound, requireAuditor } from '@bx/governance';
import type { Caller } from '@bx/policy';
import { Database, Keyring, loggable, Logger, type Sql } from '@bx/runtime';
import { CellService } from '@bx/sessions';
import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class AuditController {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly log: Logger,
    private readonly trail: AuditTrail,
    private readonly cells: CellService,
  ) {}

  @Endpoint({
    route: 'GET /v1/audit',
    summary: 'Search the audit log; the search is itself recorded',
    query: api.auditQuerySchema,
    returns: api.listOf(api.auditRecordSchema),
  })
  listAudit(
    @Input() { caller, query }: Request<never, api.AuditQuery>,
  ): Promise<api.List<api.AuditRecord>> {
    return this.trail.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/audit/export',
    summary: 'Download every matching record, oldest first; the export is itself recorded',
    query: api.auditExportQuerySchema,
    returns: ['application/x-ndjson', 'text/csv'],
  })
  async exportAudit(
    @Input() { caller, query }: Request<never, api.AuditExportQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { mediaType, text } = await this.trail.export(caller, query);
    // If it fails midway, Fastify breaks the connection, so a part cannot pass for the whole.
    const stream = Readable.from(text, { objectMode: false }).on('error', (error) =>
      this.log.warn(loggable(error), 'An export of the audit log was cut off'),
    );
    const name = `audit-${new Date().toISOString().slice(0, 10)}.${query.format}`;
    void reply
      .type(mediaType)
      .header('content-disposition', `attachment; filename="${name}"`)
      .send(stream);
  }

  @Endpoint({
    route: 'GET /v1/audit/verify',
    summary: "Recompute the tenant's hash chain, and compare it with a checkpoint if given one",
    query: api.verifyQuerySchema,
    returns: api.verificationSchema,
  })
  verifyAudit(
    @Input() { caller, query, signal }: Request<never, api.VerifyQuery>,
  ): Promise<api.Verification> {
    return verifyChain(this.logOf(caller), query, signal);
  }

  @Endpoint({
    route: 'GET /v1/audit/checkpoint',
    summary: "Sign the chain's length and last hash, to keep elsewhere",
    returns: api.checkpointSchema,
  })
  getCheckpoint(@Input() { caller }: Request): Promise<api.Checkpoint> {
    return takeCheckpoint(this.logOf(caller), this.keyring);
  }

  @Endpoint({
    route: 'GET /v1/audit/keys',
    summary:
      "List the public keys that sign the tenant's checkpoints and receipts, the current one first",
    query: api.listQuerySchema,
    returns: api.listOf(api.signingKeySchema),
  })
  listSigningKeys(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): api.List<api.SigningKey> {
    const keys = this.keyring.all.map((keyring) => signingKeyOf(keyring, caller.tenant));
    return api.pageOf(keys, query);
  }

  @Endpoint({
    route: 'GET /v1/audit/:seq',
    summary: 'Read one audit record with its whole payload',
    returns: api.auditRecordSchema,
  })
  getAuditRecord(
    @Input() { caller }: Request,
    @Param('seq') seq: string,
  ): Promise<api.AuditRecord> {
    if (!/^\d{1,15}$/.test(seq)) throw notFound('audit record');
    return this.trail.get(caller, Number(seq));
  }

  @Endpoint({
    route: 'GET /v1/cells/:id/calls',
    summary: "List a cell's calls with their timing and masked fields, but none of their data",
    query: api.listQuerySchema,
    returns: api.listOf(api.callSummarySchema),
  })
  async listCellCalls(
    @Input() { caller, id, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.CallSummary>> {
    const page = await listCalls(this.db.tenant(caller.tenant), id, query);
    const { withheld } = await this.cells.get(caller, id);
    if (!withheld) return page;
    const items = page.items.map((call) => ({
      ...call,
      operation: bareOperation(call.operation, call.code),
    }));
    return { ...page, items };
  }

  private logOf(caller: Caller): Sql {
    requireAuditor(caller);
    return this.db.tenant(caller.tenant);
  }
}
