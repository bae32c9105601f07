import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { eventually } from '../support/eventually.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { run, succeeds } from './program.js';
import { startServer } from './servers.js';

export type Kubernetes = Awaited<ReturnType<typeof startKubernetes>>;

/** A real API server and etcd. There are no controllers and no nodes. */
export async function startKubernetes() {
  const [folder, token, etcd] = [scratchDir(), randomUUID(), 'http://127.0.0.1:2379'];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = scratchFile('key.pem', privateKey.export({ type: 'pkcs1', format: 'pem' }));

  await startServer(['etcd', `--data-dir=${join(folder, 'etcd')}`], /ready to serve client/);
  await startServer(
    [
      'kube-apiserver',
      `--etcd-servers=${etcd}`,
      `--cert-dir=${folder}`,
      `--token-auth-file=${scratchFile('tokens.csv', `${token},admin,1,system:masters`)}`,
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      '--service-account-issuer=https://127.0.0.1',
      '--service-cluster-ip-range=10.0.0.0/24',
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--authorization-mode=RBAC',
      '--allow-privileged',
      // No controller makes the default accounts that it would insist on.
      '--disable-admission-plugins=ServiceAccount',
    ],
    /./,
  );

  const cluster = {
    server: 'https://127.0.0.1:6443',
    'certificate-authority': join(folder, 'apiserver.crt'),
  };
  const kubeconfig = {
    clusters: [{ name: 'check', cluster }],
    users: [{ name: 'check', user: { token } }],
    contexts: [{ name: 'check', context: { cluster: 'check', user: 'check', namespace: 'bx' } }],
    'current-context': 'check',
  };
  const env = { KUBECONFIG: scratchFile('kubeconfig', JSON.stringify(kubeconfig)), HOME: folder };
  const kubectl = (args: string[], object?: object) =>
    run(['kubectl', ...args], { env, input: JSON.stringify(object) });

  await eventually(() => succeeds(kubectl(['get', '--raw=/readyz'])));
  return {
    kubectl,
    helm: (args: string[]) => run(['helm', ...args], { env }),
    get: async (name: string) => JSON.parse(await kubectl(['get', name, '--output=json'])),
    create: (object: object, ...flags: string[]) => kubectl(['create', '-f-', ...flags], object),
  };
}
