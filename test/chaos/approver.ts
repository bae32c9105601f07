import type { Approval } from '@bx/contract';
import type { LedgerSystem } from '../support/ledger-system.js';
import type { Cluster } from './cluster.js';
import type { LedgerEntry } from './relayed-erp.js';
import type { PlannedRun, PlannedWrite } from './workload.js';

/** Plays the person who decides requests as planned, and looks in the ERP when bx is in doubt. */
export class Approver {
  /** When each write was first approved, by its text. */
  readonly approvedAt = new Map<string, number>();
  /** The operation of each question about an unknown outcome, by its id. */
  readonly doubts = new Map<string, string>();
  /** The texts of the notes that those were about. */
  readonly doubtedTexts = new Set<string>();
  /** Raises and their undos that were sent before anyone had approved them. */
  readonly unapprovedAmounts: string[] = [];
  private readonly approvedAmounts = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly plan: PlannedRun[],
    private readonly ledger: () => Promise<LedgerEntry[]>,
    private readonly books: LedgerSystem,
  ) {
    books.interfere = ({ id, body }) => {
      const write = `${id} ${body.amount}`;
      if (!this.approvedAmounts.has(write)) this.unapprovedAmounts.push(write);
    };
  }

  async answerPending() {
    const { json } = await this.cluster.request('approver', 'GET /v1/approvals?status=pending');
    await Promise.all(
      json.items.map((approval: Approval) => {
        if (approval.changes[0]?.operation === 'books.update_order')
          return this.answerRaise(approval);
        const writes = this.plan.flatMap((run) => run.writes);
        const write = writes.find(({ text }) => text === approval.arguments?.text)!;
        return approval.kind === 'write'
          ? this.decide(approval, write)
          : this.settle(approval, write);
      }),
    );
  }

  /** Or its undo. */
  private async answerRaise({ id, kind, changes }: Approval) {
    const { id: orderId, amount } = changes[0]!.arguments as { id: number; amount: number };
    const { isEdited } = this.plan.find(({ raise }) => raise?.orderIds.includes(orderId))!.raise!;
    if (kind === 'write') {
      if (isEdited) this.books.edit(orderId, { amount: 500 });
      for (const change of changes)
        this.approvedAmounts.add(`${change.arguments.id} ${change.arguments.amount}`);
      await this.cluster.request('approver', `POST /v1/approvals/${id}/decision`, {
        approve: true,
      });
    } else if (this.doubts.has(id)) {
      const outcome = this.books.ledger.some(
        (entry) => entry.id === orderId && entry.body.amount === amount,
      )
        ? 'happened'
        : 'resend';
      await this.cluster.request('approver', `POST /v1/approvals/${id}/settlement`, { outcome });
    } else this.doubts.set(id, 'books.update_order');
  }

  private decide({ id }: Approval, { text, verdict }: PlannedWrite) {
    const approve = verdict !== 'reject';
    if (approve && !this.approvedAt.has(text)) this.approvedAt.set(text, Date.now());
    return this.cluster.request('approver', `POST /v1/approvals/${id}/decision`, { approve });
  }

  private async settle({ id, operation }: Approval, { text }: PlannedWrite) {
    const isNew = !this.doubts.has(id);
    this.doubts.set(id, operation);
    this.doubtedTexts.add(text);
    // A request may still be on its way, so the ledger is only read on the next round.
    if (isNew) return;
    const happened = (await this.ledger()).some((entry) => entry.arguments.text === text);
    const outcome = happened ? 'happened' : 'resend';
    await this.cluster.request('approver', `POST /v1/approvals/${id}/settlement`, { outcome });
  }
}
