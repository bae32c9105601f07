import { SiemForwarder } from '@bx/audit';
import { Backlog } from '@bx/governance';
import { Logger, repeat } from '@bx/runtime';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';

const COUNT_MS = 2000;
const FORWARD_MS = 1000;

/** Keeps the count of open work and its gauges fresh, and forwards the audit log. */
@Injectable()
export class OperationsWork implements OnModuleInit, OnModuleDestroy {
  private stops: (() => Promise<void>)[] = [];

  constructor(
    private readonly log: Logger,
    private readonly forwarder: SiemForwarder,
    private readonly backlog: Backlog,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.backlog.countWhatCanBe();
    this.stops = [
      repeat('The count of open work', COUNT_MS, this.log, () => this.backlog.count()),
      repeat('Audit forwarding', FORWARD_MS, this.log, () => this.forwarder.sweep()),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.stops.map((stop) => stop()));
    await this.forwarder.close();
  }
}
