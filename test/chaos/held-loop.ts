import type { ErpReply } from './relayed-erp.js';

export const PHASES = [
  'its rehearsal',
  'its sends',
  'the planning of its undo',
  'the sends of its undo',
] as const;
export type Phase = (typeof PHASES)[number];

export const NEW_DATE = '2031-05-06';

/** A plain loop over three orders, and its undo, which the relay stops at the middle order until released. */
export class HeldLoop {
  isHeld = false;
  isUndoing = false;
  /** How often a person was asked. */
  requests = 0;
  /** The writes that a person has approved so far, each as its order and date. */
  readonly approved: string[] = [];
  readonly unapproved: string[] = [];
  readonly orderIds: number[];
  private readonly released = Promise.withResolvers<void>();

  constructor(
    readonly phase: Phase,
    firstOrderId: number,
  ) {
    this.orderIds = [0, 1, 2].map((place) => firstOrderId + place);
  }

  get code() {
    return `for id in [${this.orderIds}]: bx.keyed.update_order(id=id, due_date="${NEW_DATE}")`;
  }

  release() {
    this.released.resolve();
  }

  /** A held write has taken effect, and its reply is lost. */
  async interfere(forward: () => Promise<ErpReply>, orderId: number, body: string) {
    const write = body && `${orderId} ${JSON.parse(body).due_date}`;
    if (write && !this.approved.includes(write)) this.unapproved.push(write);
    const now = PHASES[(this.isUndoing ? 2 : 0) + (write ? 1 : 0)];
    const reply = await forward();
    if (this.isHeld || now !== this.phase || orderId !== this.orderIds[1]) return reply;

    this.isHeld = true;
    await this.released.promise;
    return write ? undefined : reply;
  }
}
