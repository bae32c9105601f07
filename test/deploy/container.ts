import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { VERSION } from '@bx/config';
import { atEnd } from '../support/scratch.js';
import { run } from './program.js';

/** What bin/check-deploy built, by the names that the manifests use. */
const IMAGES: Record<string, string> = {
  [`bx:${VERSION}`]: 'localhost/bx:check',
  [`bx-worker:${VERSION}`]: 'localhost/bx-worker:check',
};
/** As long as the manifests allow. */
const START_MS = 180_000;
const HOSTS = ['postgres', 'redis', 'demo-erp', 'postgres-alias'];

/** What Compose and Kubernetes both say of a container. */
export interface ContainerSpec {
  image: string;
  command: string[];
  env: Record<string, string>;
  mounts: { source: string; target: string; readOnly?: boolean }[];
  tmpfs?: string[];
  user?: string;
  groups?: number[];
  privileged?: boolean;
  readOnly?: boolean;
  droppedCapabilities?: string[];
  noNewPrivileges?: boolean;
}

/** Run by podman, on the check's own network. There, every service's name means loopback. */
export class Container {
  private constructor(private readonly name: string) {}

  static async start(spec: ContainerSpec) {
    const image = IMAGES[spec.image];
    if (!image) throw new Error(`The manifest names ${spec.image}, which is not this version's.`);
    const name = `bx-check-${randomUUID()}`;
    atEnd(() => run(['podman', 'rm', '--force', '--ignore', '--time=0', name]));

    const options = [
      ...HOSTS.map((host) => `--add-host=${host}:127.0.0.1`),
      ...Object.entries(spec.env).map(([key, value]) => `--env=${key}=${value}`),
      ...spec.mounts.map((m) => `--volume=${m.source}:${m.target}:${m.readOnly ? 'ro' : 'rw'}`),
      ...(spec.tmpfs ?? []).map((path) => `--tmpfs=${path}`),
      ...(spec.groups ?? []).map((group) => `--group-add=${group}`),
      ...(spec.droppedCapabilities ?? []).map((capability) => `--cap-drop=${capability}`),
      spec.user && `--user=${spec.user}`,
      spec.privileged && '--privileged',
      spec.readOnly && '--read-only',
      spec.noNewPrivileges && '--security-opt=no-new-privileges',
    ];
    await run([
      ...'podman --runtime=runc run --detach --pull=never --network=host'.split(' '),
      // Podman's own defaults would add writable folders, variables, and limits above the host's.
      ...'--read-only-tmpfs=false --http-proxy=false'.split(' '),
      ...'--ulimit=nofile=4096 --ulimit=nproc=4096'.split(' '),
      // The stand-in base has conda's Node, which would look for this file in a folder of root's.
      '--env=OPENSSL_CONF=/dev/null',
      `--name=${name}`,
      ...options.filter((option) => typeof option === 'string'),
      image,
      ...spec.command,
    ]);
    return new Container(name);
  }

  exec(command: string[], input = '') {
    return run(['podman', 'exec', '--interactive', this.name, ...command], { input });
  }

  log() {
    return run(['sh', '-c', 'podman logs "$0" 2>&1', this.name]);
  }

  async ended() {
    const exitCode = Number(await run(['podman', 'wait', this.name]));
    return { exitCode, log: await this.log() };
  }

  async stop(graceSeconds: number) {
    await run(['podman', 'stop', `--time=${graceSeconds}`, this.name]);
    return this.ended();
  }

  async waitUntil(isHealthy: () => Promise<boolean>) {
    const deadline = Date.now() + START_MS;
    while (!(await isHealthy())) {
      const isRunning = await run(['podman', 'inspect', '--format={{.State.Running}}', this.name]);
      if (isRunning !== 'true' || Date.now() > deadline) {
        throw new Error(`The container did not become healthy:\n${await this.log()}`);
      }
      await sleep(2000);
    }
  }

  /** The files under /run/secrets, as the container itself sees them. */
  async secretFiles() {
    const listing = await this.exec(['find', '/run/secrets', '-type', 'f', '-printf', '%P\\n']);
    return listing.split('\n').sort();
  }

  async privileges() {
    const status = await this.exec(['cat', '/proc/1/status']);
    const field = (name: string) => new RegExp(`^${name}:\\s+(\\w+)`, 'm').exec(status)![1]!;
    return { uid: Number(field('Uid')), hasCapabilities: /[^0]/.test(field('CapBnd')) };
  }
}
