import { RunDriver } from '@bx/agent';
import { ApprovalService } from '@bx/approvals';
import { Platform, repeat } from '@bx/platform';
import { ErasureService } from '@bx/retention';
import { CellDispatcher } from '@bx/sessions';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const SWEEP_MS = 2000;

/** The sweeps that pick up whatever Postgres says is unfinished. Every orchestrator runs them. */
@Injectable()
export class BackgroundWork implements OnApplicationBootstrap, OnModuleDestroy {
  private stops: (() => Promise<void>)[] = [];

  constructor(
    private readonly platform: Platform,
    private readonly erasure: ErasureService,
    private readonly dispatcher: CellDispatcher,
    private readonly approvals: ApprovalService,
    private readonly driver: RunDriver,
  ) {}

  onApplicationBootstrap(): void {
    const { log } = this.platform;
    this.stops = [
      repeat('The sweep of erasures', SWEEP_MS, log, () => this.erasure.sweep()),
      repeat('The sweep of cells', SWEEP_MS, log, () => this.dispatcher.sweep()),
      repeat('The sweep of approvals', SWEEP_MS, log, () => this.approvals.sweep()),
      repeat('The sweep of runs', SWEEP_MS, log, () => this.driver.sweep()),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([...this.stops.map((stop) => stop()), this.driver.close()]);
  }
}
