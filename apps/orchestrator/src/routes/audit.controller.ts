import { notFound, requireAuditor } from '@bx/access';
import * as api from '@bx/api';
import { findRecord, listRecords, signingKeyOf, takeCheckpoint, verifyChain } from '@bx/audit';
import { Platform } from '@bx/platform';
import type { Caller } from '@bx/policy';
import type { Sql } from '@bx/store';
import { Controller, Param } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class AuditController {
  constructor(private readonly platform: Platform) {}

  @Endpoint({
    route: 'GET /v1/audit',
    summary: 'List audit records, oldest first',
    query: api.auditQuerySchema,
    returns: api.listOf(api.auditRecordSchema),
  })
  listAudit(
    @Input() { caller, query }: Request<never, api.AuditQuery>,
  ): Promise<api.List<api.AuditRecord>> {
    return listRecords(this.logOf(caller), query);
  }

  @Endpoint({
    route: 'GET /v1/audit/verify',
    summary: "Recompute the tenant's hash chain, and compare it with a checkpoint if given one",
    query: api.verifyQuerySchema,
    returns: api.verificationSchema,
  })
  verifyAudit(
    @Input() { caller, query }: Request<never, api.VerifyQuery>,
  ): Promise<api.Verification> {
    return verifyChain(this.logOf(caller), query);
  }

  @Endpoint({
    route: 'GET /v1/audit/checkpoint',
    summary: "Sign the chain's length and last hash, to keep elsewhere",
    returns: api.checkpointSchema,
  })
  getCheckpoint(@Input() { caller }: Request): Promise<api.Checkpoint> {
    return takeCheckpoint(this.logOf(caller), this.platform.keyring);
  }

  @Endpoint({
    route: 'GET /v1/audit/keys',
    summary: "List the public keys that sign the tenant's checkpoints and receipts",
    query: api.listQuerySchema,
    returns: api.listOf(api.signingKeySchema),
  })
  listSigningKeys(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): api.List<api.SigningKey> {
    return api.pageOf([signingKeyOf(this.platform.keyring, caller.tenant)], query);
  }

  @Endpoint({
    route: 'GET /v1/audit/:seq',
    summary: 'Read one audit record with its whole payload',
    returns: api.auditRecordSchema,
  })
  async getAuditRecord(
    @Input() { caller }: Request,
    @Param('seq') seq: string,
  ): Promise<api.AuditRecord> {
    const log = this.logOf(caller);
    const record = /^\d{1,15}$/.test(seq) && (await findRecord(log, Number(seq)));
    if (!record) throw notFound('audit record');
    return record;
  }

  private logOf(caller: Caller): Sql {
    requireAuditor(caller);
    return this.platform.db.tenant(caller.tenant);
  }
}
