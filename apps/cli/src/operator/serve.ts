import { readEnvironment, type Role } from '@bx/config';
import { createLogger } from '@bx/runtime';
import { ConfigFile } from './config-file.js';
import { Lifetime } from './lifetime.js';
import { startRoles } from './start-roles.js';
import { traceAs } from './trace-as.js';

export async function serve(role: Role): Promise<void> {
  const env = readEnvironment(process.env);
  const config = new ConfigFile(env.BX_CONFIG, process.env, [role]);
  const log = createLogger(env.BX_LOG_LEVEL ?? 'info');

  await Lifetime.run(async (lifetime) => {
    await lifetime.add(traceAs(`bx-${role}`, log));
    const addresses = await startRoles(lifetime, config, env, log);
    log.info({ role, ...addresses }, `The ${role} is ready`);
    await lifetime.interrupted;
  });
}
