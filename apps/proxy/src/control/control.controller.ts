import { CellScope, Identities } from '@bx/gateway';
import {
  cellBindingSchema,
  type CellEnd,
  type CellNews,
  Database,
  rehearsalEndSchema,
  type RehearsalTerms,
  Wakeups,
} from '@bx/runtime';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import { z } from 'zod';
import type { SandboxSockets } from '../sandbox-sockets.js';

const socketSchema = cellBindingSchema.pick({ socketPath: true });
const joinSchema = socketSchema.extend({ otherPath: z.string() });
const endSchema = socketSchema.extend({ willResume: z.boolean().optional() });
const endOfRehearsalSchema = socketSchema.extend(rehearsalEndSchema.shape);
const newsRequestSchema = socketSchema.extend({ isResting: z.boolean() });

/** What a worker can ask for, on the control socket. ProxyControl is its client. */
@Controller()
export class ControlController {
  constructor(
    private readonly db: Database,
    private readonly identities: Identities,
    private readonly wakeups: Wakeups,
  ) {}

  @MessagePattern('control/cell.begin')
  begin(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    const binding = cellBindingSchema.parse(params);
    const { rehearses, replayOf } = binding;
    const rehearsal = rehearses ? sockets.cellAt(rehearses)?.stage.current?.rehearsal : undefined;
    const staged = replayOf ? undefined : rehearsal;
    const cell = new CellScope(this.db, this.identities, this.wakeups, binding, staged);
    // With nobody waiting for it, it would be taken for the real cell.
    if (rehearses && !rehearsal) cell.interrupt('retry');
    return sockets.begin(binding.socketPath, cell);
  }

  @MessagePattern('control/cell.join')
  join(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    const { socketPath, otherPath } = joinSchema.parse(params);
    return sockets.join(socketPath, otherPath);
  }

  @MessagePattern('control/cell.waited')
  waited(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): number {
    return sockets.cellAt(socketSchema.parse(params).socketPath)?.waitedMs ?? 0;
  }

  @MessagePattern('control/cell.news')
  async news(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<CellNews> {
    const { socketPath, isResting } = newsRequestSchema.parse(params);
    const cell = sockets.cellAt(socketPath);
    if (!cell) return 'retry';
    const { ended, rest, stage } = cell;
    while (!ended.aborted && !stage.current && rest.isResting === isResting) {
      await Promise.race([rest.changed, stage.requested]);
    }
    if (ended.aborted) return cell.interruption ?? 'ended';
    if (stage.current && !isResting) return 'rehearse';
    return rest.isResting && !stage.current ? 'resting' : 'awake';
  }

  @MessagePattern('control/rehearsal.terms')
  terms(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): RehearsalTerms | null {
    return sockets.cellAt(socketSchema.parse(params).socketPath)?.stage.current?.terms ?? null;
  }

  @MessagePattern('control/rehearsal.end')
  endRehearsal(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): void {
    const { socketPath, ...end } = endOfRehearsalSchema.parse(params);
    sockets.cellAt(socketPath)?.stage.end(end);
  }

  @MessagePattern('control/cell.end')
  async end(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<CellEnd> {
    const { socketPath, willResume } = endSchema.parse(params);
    // Writes that wait for their turn are given up only when a cell ends for good.
    if (willResume) sockets.cellAt(socketPath)?.interrupt('parked');
    const cell = await sockets.end(socketPath);
    if (!cell) return { interruption: 'retry', missedWrites: false, facts: [] };
    const missedWrites = (await cell.journal()).hasUnmatchedWrites;
    return { interruption: cell.interruption, missedWrites, facts: cell.facts.all() };
  }

  @MessagePattern('control/socket.close')
  close(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    return sockets.close(socketSchema.parse(params).socketPath);
  }
}
