import { AuditTrail } from '@bx/governance';
import { LiveConfig, Logger, repeatForTenants } from '@bx/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const SWEEP_MS = 5000;

@Injectable()
export class AuditIndexWork implements OnApplicationBootstrap, OnModuleDestroy {
  private stop?: () => Promise<void>;

  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly trail: AuditTrail,
  ) {}

  onApplicationBootstrap(): void {
    this.stop = repeatForTenants(
      'Indexing the audit log',
      SWEEP_MS,
      this.config,
      this.log,
      (tenant) => this.trail.sweep(tenant),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop?.();
  }
}
