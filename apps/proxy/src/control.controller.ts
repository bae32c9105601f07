import { CellScope } from '@bx/gateway';
import { Platform } from '@bx/platform';
import { cellBindingSchema } from '@bx/rpc';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import type { SandboxSockets } from './sandbox-sockets.js';

const socketSchema = cellBindingSchema.pick({ socketPath: true });

/** What a worker can ask for, on the control socket. */
@Controller()
export class ControlController {
  constructor(private readonly platform: Platform) {}

  @MessagePattern('control/ping')
  ping(): string {
    return 'pong';
  }

  @MessagePattern('control/cell.begin')
  begin(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    const { tenant, cellId, socketPath } = cellBindingSchema.parse(params);
    return sockets.begin(socketPath, new CellScope(this.platform.db, tenant, cellId));
  }

  @MessagePattern('control/cell.waited')
  waited(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): number {
    return sockets.cellAt(socketSchema.parse(params).socketPath)?.waitedMs ?? 0;
  }

  @MessagePattern('control/cell.end')
  async end(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<string[]> {
    const cell = await sockets.end(socketSchema.parse(params).socketPath);
    return cell?.sentWrites ?? [];
  }

  @MessagePattern('control/socket.close')
  close(@Payload() params: unknown, @Ctx() sockets: SandboxSockets): Promise<void> {
    return sockets.close(socketSchema.parse(params).socketPath);
  }
}
