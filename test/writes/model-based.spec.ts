import { setTimeout as sleep } from 'node:timers/promises';
import { type Approval, type Cell, hasEnded } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { Cluster } from '../chaos/cluster.js';
import { eventually } from '../support/eventually.js';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor } from '../support/stack.js';
import {
  type Intent,
  ODD_REPLIES,
  planProgram,
  PRELUDE,
  type Program,
  type Step,
  type Victim,
} from './random-programs.js';

/** The seed fixes the programs, the edits and the replies, but not where each kill finds them. */
const SEED = Number(process.env.WRITES_SEED ?? 1);
const PROGRAMS = Number(process.env.WRITES_PROGRAMS ?? 8);

/** Runs one program, and plays its colleague and its approver. */
class Player {
  /** What the code of the cells that succeeded was told of each write. */
  readonly reports: [tag: string, outcome: string][] = [];
  /** The tags of the writes that the approver was shown. */
  readonly asked = new Set<string>();
  /** Writes by their tags, and opposite writes by their call ids. */
  readonly approved = new Set<string>();
  /** Refusals for which nothing that happened gives a reason. */
  readonly unexplained: string[] = [];
  /** How often the colleague has edited each order. */
  readonly edits = new Map<number, number>();
  private readonly cells: Cell[] = [];
  private readonly editedUnseen = new Set<number>();
  private sessionId = '';

  constructor(
    private readonly program: Program,
    private readonly cluster: Cluster,
    private readonly erp: LedgerSystem,
    private readonly intents: Map<string, Intent>,
  ) {}

  async play() {
    const { subject, connector, steps } = this.program;
    this.sessionId = (
      await this.cluster.request(subject, 'POST /v1/sessions', { agent: 'clerk' })
    ).json.id;
    await this.run(PRELUDE);
    for (const step of steps) {
      await this.run(
        `for id in [${step.reads}]: seen[id] = bx.${connector}.get_order(id=id)["amount"]`,
      );
      for (const id of step.reads) this.editedUnseen.delete(id);
      this.edit(step.editsBefore);

      if (step.isRepaired) await this.run(`${step.code}\n1 / 0`, step);
      const cell = await this.run(`${step.code}\nseen = now\nreport`, step);
      expect(cell.error).toBeUndefined();
      this.note(cell.value as [string, string][]);
    }
  }

  /** Newest first. An undo that the system refuses is asked for again. */
  async undoAll() {
    const updates = ({ changes }: Cell) =>
      changes.some((one) => one.before && one.status === 'applied');
    for (const { id } of this.cells.filter(updates).reverse()) {
      let undo: Cell;
      do undo = await this.start(`POST /v1/cells/${id}/undo`, {});
      while (undo.error?.code === 'upstream_error');
      expect(undo.error).toBeUndefined();
    }
  }

  private async run(code: string, step?: Step) {
    const cell = await this.start(`POST /v1/sessions/${this.sessionId}/cells`, { code }, step);
    this.cells.push(cell);
    return cell;
  }

  private async start(route: string, body: object, step?: Step) {
    const request = this.cluster.request.bind(this.cluster);
    const { id } = (await request(this.program.subject, `${route}?wait=false`, body)).json;
    return eventually(async () => {
      const cell: Cell = (await request(this.program.subject, `GET /v1/cells/${id}`)).json;
      if (hasEnded(cell.status)) return cell;
      if (!cell.approvalId) return undefined;
      this.edit(step?.editsMeanwhile.splice(0) ?? []);
      await this.answer((await request('approver', `GET /v1/approvals/${cell.approvalId}`)).json);
    });
  }

  private async answer({ id, kind, changes }: Approval) {
    const route = `POST /v1/approvals/${id}`;
    if (kind === 'in_doubt') {
      await sleep(200); // A killed proxy's request may still be on its way.
      const happened = this.erp.ledger.some(({ callId }) => callId === changes[0]!.callId);
      await this.cluster.request('approver', `${route}/settlement`, {
        outcome: happened ? 'happened' : 'resend',
      });
      return;
    }
    const tags = changes.flatMap((change) => (change.undoes ? [] : String(change.arguments.note)));
    const approve = !tags.some((tag) => this.intents.get(tag)!.isRejected);
    const opposites = changes.flatMap(({ undoes, callId }) => (undoes ? callId : []));
    for (const tag of tags) this.asked.add(tag);
    for (const write of approve ? [...tags, ...opposites] : []) this.approved.add(write);
    await this.cluster.request('approver', `${route}/decision`, { approve });
  }

  private edit(orders: number[]) {
    for (const id of orders) {
      this.erp.edit(id, { amount: this.erp.orderAt(id)!.amount + 1000 });
      this.editedUnseen.add(id);
      this.edits.set(id, (this.edits.get(id) ?? 0) + 1);
    }
  }

  /** One write's reason stops the rest of its batch, so a reason anywhere in the cell counts. */
  private note(report: [string, string][]) {
    const intents = report.map(([tag]) => this.intents.get(tag)!);
    const reasons: Record<string, (intent: Intent) => boolean> = {
      applied: () => true,
      stale: ({ orderId = 0 }) => this.editedUnseen.has(orderId),
      rejected: ({ isRejected }) => isRejected,
      upstream_error: ({ odd }) => odd?.status === 422 || typeof odd?.body === 'object',
      duplicate: ({ tag }) => this.erp.ledger.some(({ body }) => body.note === tag),
    };
    const isExplained = (outcome: string) => intents.some((intent) => reasons[outcome]?.(intent));
    this.unexplained.push(...report.filter(([, outcome]) => !isExplained(outcome)).map(String));
    this.reports.push(...report);
  }
}

it(
  `doubles, loses, smuggles and overwrites nothing in ${PROGRAMS} random programs, and undoes them (seed ${SEED})`,
  async () => {
    const random = new Random(SEED);
    const programs = Array.from({ length: PROGRAMS }, (_, number) => planProgram(number, random));
    const intentsOf = ({ steps }: Program) => steps.flatMap((step) => step.intents);
    const intents = new Map(programs.flatMap(intentsOf).map((intent) => [intent.tag, intent]));

    const erp = await ledgerSystem();
    const acme = {
      keys: keysFor({ trusted: ['trusted'], supervised: ['supervised'], approver: ['approver'] }),
      connectors: {
        keyed: { ...erp.connector, idempotencyHeader: 'Idempotency-Key' },
        // The system ignores this header, which only lets the approver find a write in the ledger.
        plain: { ...erp.connector, idempotencyHeader: 'X-Call', idempotencyWindow: '1ms' },
      },
      roles: {
        trusted: { read: ['*'], writeUnattended: ['*'] },
        supervised: { read: ['*'], write: ['*'] },
      },
      agents: { clerk: {} },
    };
    const cluster = await Cluster.start({ tenants: { acme } }, 1);
    const players = programs.map((program) => new Player(program, cluster, erp, intents));

    const [met, unapproved] = [new Set<string>(), [] as string[]];
    erp.interfere = ({ body }) => {
      const tag = String(body.note);
      const owner = parseInt(tag);
      if (programs[owner]!.subject === 'supervised' && !players[owner]!.approved.has(tag))
        unapproved.push(tag);
      return met.has(tag) ? undefined : (met.add(tag), intents.get(tag)!.odd);
    };

    // One at a time, since a role must be up before it can be killed again.
    let lastKill = Promise.resolve();
    const restart = (victim: Victim) =>
      (lastKill = lastKill.then(async () => {
        await cluster.kill(victim, 0);
        await cluster.launch(victim, 0);
      }));

    const awaitingKill = new Set(programs.filter((program) => program.kill));
    erp.holdRead = ({ pathname }) => {
      const place = programs.findIndex((program) => program.kill?.path === pathname);
      const program = programs[place];
      if (!program?.kill || players[place]!.asked.has(program.kill.tag)) return undefined;
      return awaitingKill.delete(program) ? restart(program.kill.victim) : undefined;
    };

    const killAmidWrites = async () => {
      for (const [victim, share] of [
        ['proxy', 0.15],
        ['worker', 0.35],
      ] as const) {
        await eventually(() => met.size >= intents.size * share);
        await restart(victim);
      }
    };
    await Promise.all([killAmidWrites(), ...players.map((player) => player.play())]);

    const reports = players.flatMap((player) => player.reports);
    const tagsWhere = (isWrong: (inLedger: number, told: number, meant: number) => boolean) =>
      [...intents.values()]
        .filter(({ tag, times }) => {
          const told = reports.filter((report) => report[0] === tag && report[1] === 'applied');
          return isWrong(
            erp.ledger.filter(({ body }) => body.note === tag).length,
            told.length,
            times,
          );
        })
        .map(({ tag }) => tag);
    expect({
      doubled: tagsWhere((inLedger, _told, meant) => inLedger > meant),
      lost: tagsWhere((inLedger, told) => inLedger < told),
      untold: tagsWhere((inLedger, told) => inLedger > told),
      unapproved,
      overUnseenEdits: erp.ledger.filter(
        ({ before, body }) => before && body.amount !== before.amount + 1,
      ),
      unexplained: players.flatMap((player) => player.unexplained),
      rehearsalsSpared: [...awaitingKill].map(({ kill }) => kill),
      exits: cluster.casualties,
    }).toEqual({
      doubled: [],
      lost: [],
      untold: [],
      unapproved: [],
      overUnseenEdits: [],
      unexplained: [],
      rehearsalsSpared: [],
      exits: [],
    });
    expect(reports.map(([, outcome]) => outcome)).toEqual(
      expect.arrayContaining(['applied', 'stale', 'duplicate']),
    );

    const made = erp.ledger.length;
    const seen = new Set<string>();
    erp.interfere = ({ id = 0, callId = '' }) => {
      const owner = programs.findIndex(({ orders }) => orders.includes(id));
      if (programs[owner]?.subject !== 'trusted' && !players[owner]?.approved.has(callId))
        unapproved.push(`The undo of order ${id}`);
      return !seen.has(callId) && seen.add(callId) && random.chance(0.2)
        ? random.pick(ODD_REPLIES)
        : undefined;
    };
    const killAmidUndos = async () => {
      await eventually(() => seen.size >= 3);
      await restart(SEED % 2 ? 'proxy' : 'worker');
    };
    await Promise.all([killAmidUndos(), ...players.map((player) => player.undoAll())]);

    // Each opposite write takes one off, and an order that no colleague touched is as it began.
    const undoing = erp.ledger.slice(made);
    expect(
      undoing.filter(({ before, body }) => body.amount !== (before?.amount ?? NaN) - 1),
    ).toEqual([]);
    for (const [place, { orders }] of programs.entries()) {
      for (const id of orders) {
        const [{ amount, note }, edits] = [erp.orderAt(id)!, players[place]!.edits.get(id)];
        if (edits) expect(Math.floor(amount / 1000)).toBe(edits);
        else expect({ id, amount, note }).toEqual({ id, amount: 100, note: null });
      }
    }
    expect({ unapproved, exits: cluster.casualties }).toEqual({ unapproved: [], exits: [] });
  },
  120_000 + PROGRAMS * 20_000,
);
