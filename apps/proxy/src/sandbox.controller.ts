import { BxError } from '@bx/errors';
import { CallPipeline, CatalogLookup } from '@bx/gateway';
import { isJsonObject, type Json } from '@bx/json';
import { Controller } from '@nestjs/common';
import { Ctx, MessagePattern, Payload } from '@nestjs/microservices';
import type { SandboxContext } from './unix-socket.transport.js';

const MAX_TEXT_CHARS = 500;

/** Everything that code in a sandbox can ask for. */
@Controller()
export class SandboxController {
  constructor(
    private readonly pipeline: CallPipeline,
    private readonly catalog: CatalogLookup,
  ) {}

  @MessagePattern('sandbox/bx.*')
  call(@Payload() args: Json, @Ctx() { cell, method, peer }: SandboxContext): Promise<Json> {
    return cell.track(this.pipeline.call(cell, method.replace(/^bx\./, ''), args, peer));
  }

  @MessagePattern('sandbox/catalog.search')
  search(@Payload() params: Json, @Ctx() { cell }: SandboxContext): Promise<Json> {
    return this.catalog.search(cell, textOf(params, 'query'));
  }

  @MessagePattern('sandbox/catalog.describe')
  describe(@Payload() params: Json, @Ctx() { cell }: SandboxContext): Promise<Json> {
    return this.catalog.describe(cell, textOf(params, 'name'));
  }
}

function textOf(params: Json, name: string): string {
  const value = isJsonObject(params) ? params[name] : undefined;
  if (typeof value === 'string' && value.length <= MAX_TEXT_CHARS) return value;
  const message = `The ${name} must be text of at most ${MAX_TEXT_CHARS} characters.`;
  throw new BxError('invalid_arguments', message);
}
