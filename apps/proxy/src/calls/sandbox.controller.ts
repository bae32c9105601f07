import type { Json } from '@bx/contract';
import { Gateway } from '@bx/gateway';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import type { SandboxContext } from '../unix-socket.transport.js';

/** Everything that code in a sandbox can ask for. */
@Controller()
export class SandboxController {
  constructor(private readonly gateway: Gateway) {}

  @MessagePattern('sandbox/bx.*')
  call(@Payload() args: Json, @Ctx() { cell, method, peer }: SandboxContext): Promise<Json> {
    return this.gateway.call({ cell, peer, name: method.replace(/^bx\./, ''), args });
  }

  @MessagePattern('sandbox/batch.part')
  addPart(@Payload() args: Json, @Ctx() { cell }: SandboxContext): number {
    return cell.batchParts.add(args);
  }

  @MessagePattern('sandbox/catalog.search')
  search(@Payload() args: Json, @Ctx() { cell, method, peer }: SandboxContext): Promise<Json> {
    return this.gateway.lookUp({ cell, peer, name: method, args });
  }

  @MessagePattern('sandbox/catalog.describe')
  describe(@Payload() args: Json, @Ctx() { cell, method, peer }: SandboxContext): Promise<Json> {
    return this.gateway.lookUp({ cell, peer, name: method, args });
  }
}
