import { AuditLog } from '@bx/audit';
import { Approvers, Directory, Gateway } from '@bx/gateway';
import { ApprovalRequests, Signers } from '@bx/governance';
import { Journal } from '@bx/journal';
import { Keyring, provide } from '@bx/runtime';
import { Module } from '@nestjs/common';
import { DirectoryModule } from '../directory.module.js';
import { GovernanceModule } from '../governance.module.js';
import { SandboxController } from './sandbox.controller.js';

@Module({
  imports: [DirectoryModule, GovernanceModule],
  controllers: [SandboxController],
  providers: [
    provide(Approvers, Directory, ApprovalRequests, Signers),
    provide(Gateway, Directory, Journal, AuditLog, Keyring, Approvers),
  ],
})
export class CallsModule {}
