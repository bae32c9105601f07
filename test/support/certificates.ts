import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from './scratch.js';

/** A private CA, a server on loopback that demands a client certificate, and such a client. */
export function makeCertificates() {
  const cwd = scratchDir();
  const file = (name: string) => join(cwd, name);
  for (const name of ['ca', 'server', 'client']) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=${name}`;
    const signer =
      name === 'ca' ? '' : ' -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1';
    const command = `${request} -keyout ${name}.key -out ${name}.pem${signer}`;
    execFileSync('openssl', command.split(' '), { cwd, stdio: 'pipe' });
  }
  const [ca, cert, key] = ['ca.pem', 'server.pem', 'server.key'].map((name) =>
    readFileSync(file(name)),
  );
  const identity = { cert: file('client.pem'), key: file('client.key') };
  return { file, identity, serverOptions: { ca, cert, key, requestCert: true } };
}
