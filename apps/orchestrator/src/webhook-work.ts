import { Platform } from '@bx/audit';
import { WebhookDelivery } from '@bx/operations';
import { repeatForTenants } from '@bx/runtime';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';

const SWEEP_MS = 1000;

@Injectable()
export class WebhookWork implements OnModuleInit, OnModuleDestroy {
  private readonly delivery: WebhookDelivery;
  private stop?: () => Promise<void>;

  constructor(private readonly platform: Platform) {
    this.delivery = new WebhookDelivery(platform);
  }

  async onModuleInit(): Promise<void> {
    const { delivery, platform } = this;
    await delivery.subscribe();
    this.stop = repeatForTenants('The sweep of webhooks', SWEEP_MS, platform, (tenant) =>
      delivery.sweep(tenant),
    );
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.stop?.(), this.delivery.close()]);
  }
}
