import 'reflect-metadata';
import type { Platform, Service } from '@bx/audit';
import { type DriverOptions, startDriver } from '@bx/sandbox';
import { NestFactory } from '@nestjs/core';
import { WorkerModule } from './worker.module.js';

export async function startWorker(platform: Platform, options: DriverOptions): Promise<Service> {
  const driver = await startDriver(platform.config.sandbox.driver, options);
  try {
    const module = WorkerModule.with(platform, driver, options.socketDir);
    return await NestFactory.createApplicationContext(module, {
      logger: false,
      abortOnError: false,
    });
  } catch (error) {
    await driver.close();
    throw error;
  }
}
