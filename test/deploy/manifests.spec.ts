import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig, PACKAGE_ROOT, readEnvironment, ROLES, VERSION } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { scratchFile } from '../support/scratch.js';

// What takes no time. `npm run check-deploy` builds and runs all of it.

interface Service {
  privileged?: boolean;
  cap_drop?: string[];
  environment?: Record<string, string>;
  networks?: string[];
}

const read = (path: string) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');
const compose = parse(read('docker-compose.yml'), { merge: true });
const services: Record<string, Service> = compose.services;
const values = parse(read('deploy/helm/bx/values.yaml'));
const KEYS = { ADMIN_KEY: 'a', ANALYST_KEY: 'b' };

it("names this version's images everywhere", () => {
  expect(parse(read('deploy/helm/bx/Chart.yaml')).appVersion).toBe(VERSION);
  for (const file of ['docker-compose.yml', 'sandbox-images/Dockerfile']) {
    expect(new Set(read(file).match(/(?<=\bbx(-worker)?:)\d[\d.]+/g))).toEqual(new Set([VERSION]));
  }
});

describe('docker-compose.yml', () => {
  it('leaves capabilities to the worker alone, which has no route out', () => {
    const capable = Object.entries(services).filter(
      ([, service]) => service.privileged || !service.cap_drop?.includes('ALL'),
    );
    expect(capable.map(([name]) => name)).toEqual(['worker']);
    expect(services.worker!.networks!.map((name) => compose.networks[name])).toEqual([
      { internal: true },
    ]);
  });

  it.each(ROLES)('gives the %s only variables that bx reads', (role) => {
    const { BX_SECRETS_DIR, ...given } = services[role]!.environment!;
    expect(Object.keys(readEnvironment(given))).toEqual(expect.arrayContaining(Object.keys(given)));
  });

  it.each(['bx.yaml', 'demo.yaml'])("loads %s with each role's own secrets, for gVisor", (name) => {
    const secrets = { orchestrator: KEYS, proxy: { ERP_JWT_SECRET: 'c'.repeat(64) }, worker: {} };
    for (const role of ROLES) {
      const env = { ...services[role]!.environment, ...secrets[role] };
      const config = loadConfig(join(PACKAGE_ROOT, 'deploy/compose/config', name), env, [role]);
      expect(config.sandbox.driver).toBe('gvisor');
    }
  });
});

describe("the chart's default values", () => {
  it('fit its schema', () => {
    const schema = JSON.parse(read('deploy/helm/bx/values.schema.json'));
    const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
    validate(values);
    expect(validate.errors).toBeNull();
  });

  it('hold a config that loads', () => {
    expect([...loadConfig(scratchFile('bx.yaml', values.config), KEYS).tenants.keys()]).toEqual([
      'main',
    ]);
  });
});
