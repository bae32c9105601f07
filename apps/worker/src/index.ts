import type { Service } from '@bx/runtime';
import { type DriverOptions, startDriver } from '@bx/sandbox';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { SandboxModule } from './sandbox.module.js';
import { WorkerModule } from './worker.module.js';

export async function startWorker(
  core: DynamicModule,
  driverName: string,
  options: DriverOptions,
): Promise<Service> {
  const driver = await startDriver(driverName, options);
  try {
    const imports = [core, SandboxModule.with(driver, options.socketDir)];
    return await NestFactory.createApplicationContext(
      { module: WorkerModule, imports },
      { logger: false, abortOnError: false },
    );
  } catch (error) {
    await driver.close();
    throw error;
  }
}
