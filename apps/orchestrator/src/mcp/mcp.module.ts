import { Database, Keyring, Logger, provide } from '@bx/runtime';
import {
  AgentDirectory,
  CellService,
  CellSubmitter,
  FileService,
  InputService,
  ScriptLibrary,
  SessionService,
} from '@bx/sessions';
import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { InputsModule } from '../inputs/inputs.module.js';
import { SessionsModule } from '../sessions/sessions.module.js';
import { DiscoveryController } from './discovery.controller.js';
import { McpController } from './mcp.controller.js';
import { Submissions } from './submissions.js';
import { ToolServices } from './workspace.js';

/** bx as an MCP server. */
@Module({
  imports: [CatalogModule, InputsModule, SessionsModule],
  controllers: [McpController, DiscoveryController],
  providers: [
    provide(Submissions, Database, Keyring, SessionService, CellService, CellSubmitter),
    provide(
      ToolServices,
      AgentDirectory,
      SessionService,
      CellService,
      FileService,
      InputService,
      ScriptLibrary,
      Submissions,
      Logger,
    ),
  ],
})
export class McpModule {}
