import { chmodSync, chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../support/scratch.js';
import { Container, type ContainerSpec } from './container.js';
import type { Kubernetes } from './kubernetes.js';

interface Identity {
  runAsUser?: number;
  runAsGroup?: number;
}

interface Probe {
  httpGet: { path: string; port: number };
}

interface PodContainer {
  name: string;
  image: string;
  args: string[];
  env: { name: string; value: string }[];
  volumeMounts: { name: string; mountPath: string; readOnly?: boolean }[];
  securityContext: Identity & {
    privileged?: boolean;
    readOnlyRootFilesystem?: boolean;
    allowPrivilegeEscalation?: boolean;
    capabilities?: { drop: string[] };
  };
  startupProbe?: Probe;
  readinessProbe?: Probe;
  livenessProbe?: Probe;
}

interface Volume {
  name: string;
  emptyDir?: object;
  secret?: {
    secretName: string;
    defaultMode: number;
    optional?: boolean;
    items?: { key: string; path: string }[];
  };
  configMap?: { name: string };
  projected?: { sources: { configMap: { name: string } }[] };
}

export interface PodSpec {
  securityContext: Identity & { fsGroup: number };
  initContainers?: PodContainer[];
  containers: PodContainer[];
  volumes: Volume[];
  terminationGracePeriodSeconds: number;
  runtimeClassName?: string;
}

/** Does a kubelet's work for one pod: fills its volumes, then starts and probes each container. */
export async function startPod(kubernetes: Kubernetes, pod: PodSpec) {
  const folders = new Map<string, string>();
  for (const volume of pod.volumes) {
    folders.set(volume.name, await fill(kubernetes, volume, pod.securityContext.fsGroup));
  }

  const containers: Record<string, Container> = {};
  for (const spec of [...(pod.initContainers ?? []), ...pod.containers]) {
    const container = (containers[spec.name] = await Container.start(
      translate(pod, spec, folders),
    ));
    for (const probe of [spec.startupProbe, spec.readinessProbe, spec.livenessProbe]) {
      if (probe) await container.waitUntil(() => answers(probe));
    }
  }
  return containers;
}

function answers({ httpGet: { port, path } }: Probe) {
  return fetch(`http://127.0.0.1:${port}${path}`).then(
    ({ ok }) => ok,
    () => false,
  );
}

async function fill({ get }: Kubernetes, volume: Volume, group: number) {
  const folder = scratchDir();
  chownSync(folder, 0, group);
  chmodSync(folder, volume.emptyDir ? 0o2777 : 0o2755);

  if (volume.secret) {
    const { data } = await get(`secret/${volume.secret.secretName}`);
    const { defaultMode: mode, optional, items } = volume.secret;
    for (const { key, path } of items ?? Object.keys(data).map((key) => ({ key, path: key }))) {
      if (key in data) writeFileSync(join(folder, path), data[key], { encoding: 'base64', mode });
      else if (!optional) throw new Error(`The volume ${volume.name} refers to no key: ${key}`);
    }
  }
  for (const { configMap } of volume.projected?.sources ?? [volume]) {
    const { data = {} } = configMap ? await get(`configmap/${configMap.name}`) : {};
    for (const [name, text] of Object.entries<string>(data))
      writeFileSync(join(folder, name), text);
  }
  return folder;
}

function translate(pod: PodSpec, spec: PodContainer, folders: Map<string, string>): ContainerSpec {
  const security = { ...pod.securityContext, ...spec.securityContext };
  return {
    image: spec.image,
    command: spec.args,
    env: Object.fromEntries(spec.env.map(({ name, value }) => [name, value])),
    mounts: spec.volumeMounts.map(({ name, mountPath, readOnly }) => ({
      source: folders.get(name)!,
      target: mountPath,
      readOnly,
    })),
    user: `${security.runAsUser}:${security.runAsGroup}`,
    groups: [security.fsGroup],
    privileged: security.privileged,
    readOnly: security.readOnlyRootFilesystem,
    droppedCapabilities: security.capabilities?.drop,
    noNewPrivileges: security.allowPrivilegeEscalation === false,
  };
}
