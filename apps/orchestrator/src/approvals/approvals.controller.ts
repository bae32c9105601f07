import * as api from '@bx/contract';
import { ApprovalService } from '@bx/governance';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalService) {}

  @Endpoint({
    route: 'GET /v1/approvals',
    summary: "List the caller's own requests and those put to their roles",
    query: api.approvalQuerySchema,
    returns: api.listOf(api.approvalSchema),
  })
  listApprovals(
    @Input() { caller, query }: Request<never, api.ApprovalQuery>,
  ): Promise<api.List<api.Approval>> {
    return this.approvals.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/approvals/:id',
    summary: 'Read a request',
    returns: api.approvalSchema,
  })
  getApproval(@Input() { caller, id }: Request): Promise<api.Approval> {
    return this.approvals.get(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/approvals/:id/decision',
    summary: 'Reject a request, or approve all of it but the writes struck out',
    body: api.decisionSchema,
    returns: api.approvalSchema,
  })
  decide(@Input() { caller, id, body, once }: Request<api.Decision>): Promise<api.Approval> {
    const verdict = body.approve ? 'approved' : 'rejected';
    const decision = { verdict, comment: body.comment, struck: body.strike } as const;
    return this.approvals.decide(caller, id, decision, once);
  }

  @Endpoint({
    route: 'POST /v1/approvals/:id/settlement',
    summary: 'Say that a write in doubt happened, or should be sent again',
    body: api.settlementSchema,
    returns: api.approvalSchema,
  })
  settle(@Input() { caller, id, body, once }: Request<api.Settlement>): Promise<api.Approval> {
    return this.approvals.decide(
      caller,
      id,
      { verdict: body.outcome, comment: body.comment },
      once,
    );
  }
}
