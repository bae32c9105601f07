import { WebhookDelivery } from '@bx/operations';
import { LiveConfig, Logger, repeatForTenants } from '@bx/runtime';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';

const SWEEP_MS = 1000;

@Injectable()
export class WebhookWork implements OnModuleInit, OnModuleDestroy {
  private stop?: () => Promise<void>;

  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly delivery: WebhookDelivery,
  ) {}

  async onModuleInit(): Promise<void> {
    const { delivery, config, log } = this;
    await delivery.subscribe();
    this.stop = repeatForTenants('The sweep of webhooks', SWEEP_MS, config, log, (tenant) =>
      delivery.sweep(tenant),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.stop?.(), this.delivery.close()]);
  }
}
