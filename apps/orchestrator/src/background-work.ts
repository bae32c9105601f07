import { RunDriver } from '@bx/agent';
import { ApprovalService, RefusedUses } from '@bx/governance';
import { ErasureService } from '@bx/operations';
import { LiveConfig, Logger, repeat, repeatForTenants } from '@bx/runtime';
import { CellDispatcher } from '@bx/sessions';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const SWEEP_MS = 2000;

/** The sweeps that pick up whatever Postgres says is unfinished. Every orchestrator runs them. */
@Injectable()
export class BackgroundWork implements OnApplicationBootstrap, OnModuleDestroy {
  private stops: (() => Promise<void>)[] = [];

  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly erasure: ErasureService,
    private readonly dispatcher: CellDispatcher,
    private readonly approvals: ApprovalService,
    private readonly driver: RunDriver,
    private readonly refusedUses: RefusedUses,
  ) {}

  onApplicationBootstrap(): void {
    const { config, log, erasure, dispatcher, approvals, driver } = this;
    const sweeps: Record<string, (tenant: string) => Promise<void>> = {
      Retention: (tenant) => erasure.applyRetention(tenant),
      'The sweep of erasures': (tenant) => erasure.sweep(tenant),
      'The sweep of cells': (tenant) => dispatcher.sweep(tenant),
      'The expiry of approvals': (tenant) => approvals.expireOverdue(tenant),
      'The sweep of unsettled writes': (tenant) => approvals.askAboutUnsettled(tenant),
      'The sweep of runs': (tenant) => driver.sweep(tenant),
      'Recording refused keys': (tenant) => this.refusedUses.recordDue(tenant),
    };
    this.stops = [
      repeat('The check for workers', SWEEP_MS, log, () => dispatcher.noteOutage()),
      ...Object.entries(sweeps).map(([name, sweep]) =>
        repeatForTenants(name, SWEEP_MS, config, log, sweep),
      ),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([...this.stops.map((stop) => stop()), this.driver.close()]);
  }
}
