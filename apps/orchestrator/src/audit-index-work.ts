import { AuditTrail } from '@bx/access';
import { Platform, repeat } from '@bx/platform';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const SWEEP_MS = 5000;

@Injectable()
export class AuditIndexWork implements OnApplicationBootstrap, OnModuleDestroy {
  private stop?: () => Promise<void>;

  constructor(
    private readonly platform: Platform,
    private readonly trail: AuditTrail,
  ) {}

  onApplicationBootstrap(): void {
    const { log } = this.platform;
    this.stop = repeat('Indexing the audit log', SWEEP_MS, log, () => this.trail.sweep());
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop?.();
  }
}
