import type { Connector, ErpReply } from './relayed-erp.js';

export const STEPS = [
  'before the intent',
  'after the intent',
  'after the ERP applied it',
  'after the reply',
  'after the result was stored',
] as const;
export type Step = (typeof STEPS)[number];

const HELD_REQUEST: Record<Step, string> = {
  'before the intent': 'read',
  'after the intent': 'write',
  'after the ERP applied it': 'write',
  'after the reply': 'write',
  'after the result was stored': 'last read',
};

/** A cell that reads, writes and reads again, which the relay stops at one step until released. */
export class HeldWrite {
  cellId = '';
  isHeld = false;
  private readonly released = Promise.withResolvers<void>();
  private requests = 0;

  /** The order is this cell's alone, and tells its requests from the others'. */
  constructor(
    readonly step: Step,
    readonly connector: Connector,
    readonly orderId: number,
  ) {}

  /** The text is random, so a replay that took another path would show as a second write. */
  get code() {
    const [erp, id] = [`bx.${this.connector}`, this.orderId];
    return [
      'import uuid',
      `${erp}.get_order(id=${id})`,
      'text = str(uuid.uuid4())',
      `${erp}.add_note(id=${id}, text=text)`,
      `${erp}.get_order(id=${id})`,
      'text',
    ].join('\n');
  }

  release() {
    this.released.resolve();
  }

  async interfere(forward: () => Promise<ErpReply>) {
    const request = ['read', 'write', 'last read'][this.requests++];
    if (request !== HELD_REQUEST[this.step]) return forward();

    const reply = this.step === 'after the intent' ? undefined : await forward();
    this.isHeld = true;
    await this.released.promise;
    return this.step === 'after the ERP applied it' ? undefined : reply;
  }
}
