import * as api from '@bx/contract';
import { CellService, CellSubmitter, FileService } from '@bx/sessions';
import { Controller, Header, Headers, Res, StreamableFile } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Endpoint } from '../http/endpoint.js';
import { lastSeenOf, sendEvents } from '../http/event-stream.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class CellsController {
  constructor(
    private readonly submitter: CellSubmitter,
    private readonly cells: CellService,
    private readonly files: FileService,
  ) {}

  @Endpoint({
    route: 'POST /v1/sessions/:id/cells',
    addsWork: true,
    summary: 'Run code in a session',
    query: api.waitQuerySchema,
    body: api.newCellSchema,
    returns: api.cellSchema,
    status: 201,
  })
  async createCell(@Input() request: Request<api.NewCell, api.WaitQuery>): Promise<api.Cell> {
    const { caller, body, query, once, signal } = request;
    const id = await this.submitter.submit(caller, request.id, body, once);
    return query.wait
      ? this.cells.wait(caller, id, signal, { justQueued: true })
      : this.cells.get(caller, id);
  }

  @Endpoint({
    route: 'GET /v1/sessions/:id/cells',
    summary: "List a session's cells, oldest first",
    query: api.cellQuerySchema,
    returns: api.listOf(api.cellSchema),
  })
  listCells(
    @Input() { caller, id, query }: Request<never, api.CellQuery>,
  ): Promise<api.List<api.Cell>> {
    return this.cells.listOfSession(caller, id, query);
  }

  @Endpoint({ route: 'GET /v1/cells/:id', summary: 'Read a cell', returns: api.cellSchema })
  getCell(@Input() { caller, id }: Request): Promise<api.Cell> {
    return this.cells.get(caller, id);
  }

  @Endpoint({
    route: 'GET /v1/cells/:id/events',
    summary: "Follow a cell's output up to its result; resume with Last-Event-ID",
    returns: 'text/event-stream',
  })
  async streamCellEvents(
    @Input() { caller, id, signal }: Request,
    @Res() reply: FastifyReply,
    @Headers('last-event-id') lastEventId = '',
  ): Promise<void> {
    const lastSeen = lastSeenOf(lastEventId);
    await this.cells.get(caller, id);
    await sendEvents(reply, this.cells.events(caller, id, lastSeen, signal), signal);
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
    const { bytes, mediaType, name } = await this.files.artifact(caller, id);
    // RFC 8187 reserves these, which encodeURIComponent leaves alone.
    const encoded = encodeURIComponent(name).replace(
      /['()*]/g,
      (sign) => `%${sign.charCodeAt(0).toString(16)}`,
    );
    const disposition = `attachment; filename*=UTF-8''${encoded}`;
    return new StreamableFile(bytes, { type: mediaType, disposition });
  }
}
