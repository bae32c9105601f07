import * as api from '@bx/api';
import { CellService } from '@bx/sessions';
import { Controller, Header, StreamableFile } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class CellsController {
  constructor(private readonly cells: CellService) {}

  @Endpoint({
    route: 'POST /v1/sessions/:id/cells',
    summary: 'Run code in a session',
    query: api.waitQuerySchema,
    body: api.newCellSchema,
    returns: api.cellSchema,
    status: 201,
  })
  async createCell(@Input() request: Request<api.NewCell, api.WaitQuery>): Promise<api.Cell> {
    const { caller, body, query, once, signal } = request;
    const id = await this.cells.submit(caller, request.id, body, once);
    return query.wait ? this.cells.wait(caller, id, signal) : this.cells.get(caller, id);
  }

  @Endpoint({ route: 'GET /v1/cells/:id', summary: 'Read a cell', returns: api.cellSchema })
  getCell(@Input() { caller, id }: Request): Promise<api.Cell> {
    return this.cells.get(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/cells/:id/cancel',
    summary: 'Stop a cell',
    query: api.waitQuerySchema,
    returns: api.cellSchema,
  })
  async cancelCell(
    @Input() { caller, id, query, signal }: Request<never, api.WaitQuery>,
  ): Promise<api.Cell> {
    await this.cells.cancel(caller, id);
    return query.wait
      ? this.cells.wait(caller, id, signal, { throughPeople: true })
      : this.cells.get(caller, id);
  }

  @Endpoint({ route: 'GET /v1/artifacts/:id', summary: "Download a cell's file", returns: '*/*' })
  @Header('x-content-type-options', 'nosniff')
  @Header('content-security-policy', "default-src 'none'; sandbox")
  async getArtifact(@Input() { caller, id }: Request): Promise<StreamableFile> {
    const { bytes, mediaType, name } = await this.cells.artifact(caller, id);
    const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
    return new StreamableFile(bytes, { type: mediaType, disposition });
  }
}
