import { once } from 'node:events';
import { CellScope, Identities } from '@bx/gateway';
import { Platform } from '@bx/platform';
import { cellBindingSchema, type CellEnd, type Interruption } from '@bx/rpc';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import type { SandboxSockets } from './sandbox-sockets.js';

const socketSchema = cellBindingSchema.pick({ socketPath: true });

/** What a worker can ask for, on the control socket. libs/rpc/src/proxy-control.ts is its client. */
@Controller()
export class ControlController {
  private readonly identities: Identities;

  constructor(private readonly platform: Platform) {
    this.identities = new Identities(platform.db);
  }

  @MessagePattern('control/cell.begin')
  begin(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    const binding = cellBindingSchema.parse(params);
    const cell = new CellScope(this.platform.db, this.identities, binding);
    return sockets.begin(binding.socketPath, cell);
  }

  @MessagePattern('control/cell.waited')
  waited(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): number {
    return sockets.cellAt(socketSchema.parse(params).socketPath)?.waitedMs ?? 0;
  }

  @MessagePattern('control/cell.interruption')
  async interruption(
    @Payload() params: unknown,
    @Ctx() sockets: SandboxSockets,
  ): Promise<Interruption | null> {
    const cell = sockets.cellAt(socketSchema.parse(params).socketPath);
    if (!cell) return 'retry';
    if (!cell.ended.aborted) await once(cell.ended, 'abort');
    return cell.interruption ?? null;
  }

  @MessagePattern('control/cell.end')
  async end(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<CellEnd> {
    const cell = await sockets.end(socketSchema.parse(params).socketPath);
    const missedWrites = !!cell && (await cell.journal()).hasUnmatchedWrites;
    return { missedWrites, facts: cell?.facts.all() ?? [] };
  }

  @MessagePattern('control/socket.close')
  close(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    return sockets.close(socketSchema.parse(params).socketPath);
  }
}
